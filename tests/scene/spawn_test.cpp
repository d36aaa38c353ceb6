#include "scene/spawn.h"

#include "scene/actor.h"
#include "scene_fixture.h"

namespace frusta::scene {
namespace {

using Starts = SceneFixture;
using testing::is_refused_with;

const geometry::Box hall{{-5, 0, -5}, {5, 3, 5}};
constexpr std::string_view nine_seats = R"(
  [[model]]
  shape = "box"
  [[model]]
  shape = "figure"
  seat = true
  grid = [3, 3]
  spacing = 1.1
  position = [0.3, 0, 0.7]
  )";
constexpr std::string_view one_spawn = "[[spawn]]\nposition = [1, 1.6, 4]\ntarget = [1, 1.6, 0]\n";

glm::dvec3 ahead_of(const Start& start) { return start.view.orientation * glm::dvec3(0, 0, -1); }

TEST_F(Starts, SeatsGoFromTheOutsideInAndThenSpawnPoints) {
  const Scene scene = read(std::string(nine_seats) + std::string(one_spawn) + "[clients]\nfloor = -0.5");
  std::vector<int> seats(11);
  for (int place = 0; place < 11; ++place) seats[place] = start_of(scene, hall, place).seat.value_or(0);
  EXPECT_THAT(seats, ::testing::ElementsAre(1, 3, 7, 9, 2, 4, 6, 8, 5, 0, 0));

  const Start spawned = start_of(scene, hall, 9);
  EXPECT_THAT(spawned.view.position, IsAt(1, 1.6, 4));
  EXPECT_THAT(ahead_of(spawned), IsAt(0, 0, -1));
  EXPECT_EQ(spawned.floor_y_m, -0.5);
  EXPECT_THAT(start_of(scene, hall, 10).view.position, IsAt(2, 1.6, 4));
}

TEST_F(Starts, ASeatIsAtTheEyesOfItsFigure) {
  const Scene scene = read(
      R"(model = [{shape = "figure", triangles = 1000, variant = 3, seat = true, animation = false, height = 0.9, rotation = [0, 90, 0], position = [1, 2, 3]}])");
  std::vector<std::string> warnings;
  const Actor actor = load_actors(scene.models, Levels::none, warnings)[0];
  const auto& nodes = actor.model->nodes;
  const std::size_t node = std::ranges::find(nodes, "LeftEye", &model::Node::name) - nodes.begin();
  const glm::dvec3 eye = (actor.world_from_model * pose_at(actor, 0).model_from_node.at(node))[3];

  const Start start = start_of(scene, actor.bounds, 0);
  EXPECT_NEAR(start.view.position.y, eye.y, 0.02);
  EXPECT_LT(glm::distance(start.view.position, eye), 0.06);
  EXPECT_THAT(ahead_of(start), IsAt(1, 0, 0));
  EXPECT_EQ(start.floor_y_m, 2);
}

TEST_F(Starts, NoTwoPlacesOverlap) {
  for (const std::string& text : {std::string(nine_seats), std::string(nine_seats) + std::string(one_spawn),
                                  std::string("[[model]]\nshape = 'box'")}) {
    const Scene scene = read(text);
    std::vector<glm::dvec3> taken;
    for (std::uint32_t place = 0; place < 1024; place += place < 60 || place > 1020 ? 1 : 37) {
      const glm::dvec3 eye = start_of(scene, hall, place).view.position;
      for (const glm::dvec3& other : taken) ASSERT_GT(std::hypot(eye.x - other.x, eye.z - other.z), 0.8) << place;
      taken.push_back(eye);
    }
  }
}

TEST_F(Starts, AroundOneModelTheFirstIsTheCameraAndAllIsInProportion) {
  const Scene scene = read_scene(folder.write("model.stl", ""));
  for (const double size_m : {0.01, 1.0, 1000.0}) {
    const geometry::Box bounds{glm::dvec3(3 * size_m), glm::dvec3(4 * size_m)};
    const geometry::View camera = view_at(scene.camera, bounds, {1024, 1024}, 0);
    const Start first = start_of(scene, bounds, 0);
    EXPECT_EQ(first.view.position, camera.position);
    EXPECT_EQ(first.view.orientation, camera.orientation);
    EXPECT_EQ(first.view.tangents, camera.tangents);
    EXPECT_EQ(first.floor_y_m, bounds.min.y);
    EXPECT_NEAR(first.walk_m_per_s / size_m, 1, 0.5);
    EXPECT_LT(first.view.near_m, size_m / 10);
    EXPECT_GT(first.view.far_m, size_m * 100);

    for (std::uint32_t place = 1; place < 30; ++place) {
      const Start other = start_of(scene, bounds, place);
      const glm::dvec3 between = other.view.position - camera.position;
      EXPECT_GT(between.z, -1e-9 * size_m) << "It stands before the camera";
      EXPECT_GT(glm::length(between), 0.9 * other.figure_scale);
      EXPECT_THAT(ahead_of(other) - glm::normalize(bounds.centre() - other.view.position), IsAt(0, 0, 0));
    }
  }
}

TEST_F(Starts, AVastFloorDoesNotHurryAnyone) {
  const Start start =
      start_of(read(std::string(one_spawn) + "[[model]]\nshape = 'box'"), {{-700, 0, -700}, {700, 3, 700}}, 0);
  EXPECT_EQ(start.walk_m_per_s, 1.5);
  EXPECT_EQ(start.figure_scale, 1);
  EXPECT_EQ(start.view.near_m, 0.1);
  EXPECT_GT(start.view.far_m, 2000);
}

TEST_F(Starts, MistakesAreNamed) {
  const auto reading = [&](const char* text) {
    return [=, this] { read(std::string("[[model]]\nshape = 'box'\n") + text); };
  };
  EXPECT_THAT(reading("seat = true"), is_refused_with("s.toml:3", "seat", "figure"));
  EXPECT_THAT(reading("[[spawn]]\nposition = [0, 1, 0]"), is_refused_with("target"));
  EXPECT_THAT(reading("[[spawn]]\nposition = [0, 1, 0]\ntarget = [0, 1, 0]"),
              is_refused_with("s.toml:4", "no direction"));
  EXPECT_THAT(reading("[clients]\nflor = 1"), is_refused_with("s.toml:4", "\"floor\""));
}

}  // namespace
}  // namespace frusta::scene
