#include "scene/scene.h"

#include "scene_fixture.h"

namespace frusta::scene {
namespace {

using ::testing::ElementsAre;
using testing::is_refused_with;
using SceneFile = SceneFixture;

std::vector<std::string> labels_of(const Scene& scene) {
  std::vector<std::string> labels(scene.models.size());
  std::ranges::transform(scene.models, labels.begin(), label_of);
  return labels;
}

TEST_F(SceneFile, ReadsCameraAndLight) {
  const std::filesystem::path sky = folder.write("env/sky.hdr", "");
  const Scene scene = read(R"(version = 1
    [camera]
    position = [0, 1.6, 4]
    target = [0, 1, 0]
    fov_y = 50
    near = 0.5
    far = 20
    size = [641, 479.0]
    orbit = -8
    [light]
    environment = "env/sky.hdr"
    intensity = 2
    tonemap = "none"
    background = [0, 0.5, 1]
    [[model]]
    shape = "box")");
  EXPECT_THAT(*scene.camera.position, IsAt(0, 1.6, 4));
  EXPECT_THAT(*scene.camera.target, IsAt(0, 1, 0));
  EXPECT_EQ(scene.camera.fov_y_degrees, 50);
  EXPECT_EQ(scene.camera.near_m, 0.5);
  EXPECT_EQ(scene.camera.far_m, 20);
  EXPECT_EQ(scene.camera.size, (geometry::Size{641, 479}));
  EXPECT_EQ(scene.camera.orbit_s, -8);
  EXPECT_EQ(std::get<std::filesystem::path>(scene.light.environment), sky);
  EXPECT_EQ(scene.light.intensity, 2);
  EXPECT_EQ(scene.light.tonemap, light::Tonemap::none);
  EXPECT_THAT(std::get<glm::vec3>(scene.light.background), IsAt(0, 0.5, 1));
}

TEST_F(SceneFile, PathKeysInheritFromTheCamera) {
  const Scene scene = read(R"(model = [{ shape = "box" }]
    [camera]
    target = [1, 2, 3]
    fov_y = 30
    path = [{ time = 0, position = [0, 0, 9] }, { time = 2, position = [0, 0, 5], target = [0, 0, 0], fov_y = 70 }])");
  ASSERT_EQ(scene.camera.path.size(), 2);
  EXPECT_THAT(scene.camera.path[0].target, IsAt(1, 2, 3));
  EXPECT_EQ(scene.camera.path[0].fov_y_degrees, 30);
  EXPECT_THAT(scene.camera.path[1].target, IsAt(0, 0, 0));
  EXPECT_EQ(scene.camera.path[1].fov_y_degrees, 70);
}

TEST_F(SceneFile, AModelFileIsAScene) {
  EXPECT_THAT(labels_of(read_scene(folder.write("Stuhl é [1].OBJ", ""))), ElementsAre("Stuhl é [1].OBJ"));
  EXPECT_THAT([&] { read_scene(folder.path() / "a.glb"); }, is_refused_with("a.glb: no such file"));
  EXPECT_THAT([&] { read_scene(folder.write("a.blend", "")); }, is_refused_with("a.blend: neither a scene"));
}

TEST_F(SceneFile, WildcardsFindModelsInOrder) {
  for (const char* name : {"m/b.OBJ", "m/a.obj", "m/a.mtl", "m/._a.obj", "m/c.stl", "m/deep/er/d.obj"}) {
    folder.write(name, "");
  }
  const auto matches = [&](const std::string& pattern) {
    return labels_of(read("[[model]]\nfile = '" + pattern + "'"));
  };
  EXPECT_THAT(matches("m/*"), ElementsAre("a.obj", "b.OBJ", "c.stl"));
  EXPECT_THAT(matches("m\\*.obj"), ElementsAre("a.obj", "b.OBJ"));
  EXPECT_THAT(matches("?/[b-c].*"), ElementsAre("b.OBJ", "c.stl"));
  EXPECT_THAT(matches("**/**/*.obj"), ElementsAre("a.obj", "b.OBJ", "d.obj"));
  EXPECT_THAT([&] { matches("m/*.glb"); }, is_refused_with("s.toml:2: model.file:", "no file", "m/*.glb"));
  EXPECT_THAT([&] { matches("m/a.mtl"); }, is_refused_with("a.mtl", "glTF"));
}

TEST_F(SceneFile, ANameThatExistsIsNoWildcard) {
  for (const char* name : {"v[2]/scan[1].ply", "v[2]/scan1.ply", "v2/scan1.ply"}) folder.write(name, "");
  const Scene scene = read_scene(folder.write("v[2]/s.toml", "[[model]]\nfile = 'scan[1].ply'"));
  ASSERT_EQ(scene.models.size(), 1);
  EXPECT_EQ(std::get<std::filesystem::path>(scene.models[0].source), folder.path() / "v[2]/scan[1].ply");
}

TEST_F(SceneFile, AGridIsCentredAndCyclesThroughItsFiles) {
  for (const char* name : {"a.glb", "b.glb"}) folder.write(name, "");
  const Scene scene = read(R"([[model]]
    file = "*.glb"
    position = [10, 1, 0]
    grid = [3, 2]
    spacing = [2, 5]
    time = 1
    stagger = 0.25)");
  ASSERT_THAT(labels_of(scene), ElementsAre("a.glb", "b.glb", "a.glb", "b.glb", "a.glb", "b.glb"));
  EXPECT_THAT(scene.models[0].position, IsAt(8, 1, -2.5));
  EXPECT_THAT(scene.models[1].position, IsAt(10, 1, -2.5));
  EXPECT_THAT(scene.models[5].position, IsAt(12, 1, 2.5));
  EXPECT_EQ(scene.models[4].start_s, 2);
  EXPECT_THAT([&] { read("[[model]]\nfile = '*.glb'\ngrid = [1, 1]"); }, is_refused_with(":3:", "2 files"));

  for (const Placement& part : read("[[model]]\nfile = '*.glb'\nposition = [1, 2, 3]").models) {
    EXPECT_THAT(part.position, IsAt(1, 2, 3));
  }
}

TEST_F(SceneFile, FiguresOfAGridDiffer) {
  const Scene scene = read("[[model]]\nshape = 'figure'\ntriangles = 4672\nvariant = 5\ngrid = [2, 1]");
  ASSERT_EQ(scene.models.size(), 2);
  EXPECT_EQ(std::get<model::Shape>(scene.models[1].source), (model::Shape{model::ShapeKind::figure, 4672, 6}));
  EXPECT_NE(scene.models[0].start_s, scene.models[1].start_s);
}

TEST_F(SceneFile, AFinishReplacesOnlyWhatItNames) {
  const model::Material own{.metallic = 0.25F, .roughness = 0.75F};
  const auto finished = [&](const std::string& keys) {
    return with_finish(own, read("[[model]]\nshape = 'box'\n" + keys).models[0].finish);
  };
  const model::Material glass = finished("color = [1, 0.5, 0, 0.5]\nroughness = 0");
  EXPECT_THAT(glass.base_color, IsAt(1, 0.214041, 0));
  EXPECT_EQ(glass.base_color.a, 0.5F);
  EXPECT_EQ(glass.alpha_mode, model::AlphaMode::blend);
  EXPECT_EQ(glass.roughness, 0);
  EXPECT_EQ(glass.metallic, own.metallic);

  const model::Material flat = finished("color = [1, 1, 1]\nmetallic = 1\nunlit = true");
  EXPECT_EQ(flat.alpha_mode, model::AlphaMode::opaque);
  EXPECT_EQ(flat.metallic, 1);
  EXPECT_TRUE(flat.unlit);
}

TEST_F(SceneFile, TheNumberOfModelsIsLimited) {
  const std::string full = "[[model]]\nshape = 'box'\ngrid = [255, 257]\n";
  EXPECT_EQ(read(full).models.size(), max_models);
  EXPECT_THAT([&] { read(full + "[[model]]\nshape = 'box'"); }, is_refused_with("s.toml:4:", "65536", "65535"));
  EXPECT_THAT([&] { read("[[model]]\nshape = 'box'\ngrid = [65535, 65535]"); }, is_refused_with(":3:", "limit"));
}

TEST_F(SceneFile, MistakesAreRefusedWithTheirCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hieght = 2", ":3: model.hieght: unknown key; did you mean \"height\"?"},
      {"[camrea]", ":3: camrea: unknown key; did you mean \"camera\"?"},
      {"file = 'a.glb'", ":2: model.shape: give either shape or file"},
      {"[[model]]", ":3: model: needs a file or a shape"},
      {"[[model]]\nshape = 'cube'", ":4: model.shape: expected one of \"figure\", \"box\""},
      {"[[model]]\nshape = 'figure'\ntriangles = 3", ":5: model.triangles: "},
      {"[[model]]\nfile = 'a.glb'\nvariant = 3", ":5: model.variant: applies only to a shape"},
      {"scale = [1, 0, 1]", ":3: model.scale: a scale of 0"},
      {"scale = 2\nheight = 2", ":4: model.height: give either height or scale"},
      {"height = -1", ":3: model.height: must be"},
      {"position = [1, 2]", ":3: model.position: expected [x, y, z]"},
      {"spacing = 2", ":3: model.spacing: applies only to a grid"},
      {"grid = [0, 4]", ":3: model.grid: must be from 1"},
      {"color = [255, 0, 0]", ":3: model.color: must be from 0 to 1, not 255"},
      {"animation = -1", ":3: model.animation: must be from 0"},
      {"[camera]\nposition = [1, 1, 1]\ntarget = [1.0, 1, 1]", ":4: camera.position: is the same as the target"},
      {"[camera]\nnear = 2\nfar = 2", ":5: camera.far: must be greater than near"},
      {"[camera]\nnear = 0", ":4: camera.near: must be"},
      {"[camera]\nfov_y = 180", ":4: camera.fov_y: must be"},
      {"[camera]\norbit = 0", ":4: camera.orbit: a turn cannot take 0"},
      {"[camera]\nsize = [16385, 1]", ":4: camera.size: must be from 1 to 16384"},
      {"[camera]\norbit = 1\n[[camera.path]]", ":4: camera.orbit: give either orbit or path"},
      {"[[camera.path]]\ntime = 0\nposition = [0, 0, 1]", ":3: camera.path: the key \"target\" is missing"},
      {"[camera]\ntarget = [0, 0, 0]\npath = [{time = 1, position = [0, 0, 1]},\n{time = 1, position = [0, 0, 2]}]",
       ":6: camera.path.time: must be later"},
      {"[light]\nenvironment = 'sky.hdr'", ":4: light.environment: found no file"},
      {"[light]\nbackground = 'white'", ":4: light.background: expected \"environment\", \"transparent\" or"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { read("[[model]]\nshape = 'box'\n" + mistake.first); },
                is_refused_with("s.toml" + mistake.second));
  }
  EXPECT_THAT([&] { read(""); }, is_refused_with("s.toml: a scene needs at least one [[model]]"));
  EXPECT_THAT([&] { read("model = []"); }, is_refused_with("s.toml:1: model: expected [[model]]"));
  EXPECT_THAT([&] { read("version = 2\nnew_key = 1"); }, is_refused_with("s.toml:1: version:", "not 2"));
}

}  // namespace
}  // namespace frusta::scene
