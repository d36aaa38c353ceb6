#include "scene/actor.h"

#include "scene_fixture.h"

namespace frusta::scene {
namespace {

using testing::is_refused_with;

std::vector<Actor> actors_of(std::span<const Placement> placements, Levels levels = Levels::none) {
  std::vector<std::string> warnings;
  return load_actors(placements, levels, warnings);
}

class Actors : public SceneFixture {
 protected:
  /// A triangle from (1, 1, 1) to (2, 3, 4).
  Actor triangle(const std::string& keys) const {
    folder.write("t.obj", "v 1 1 1\nv 2 1 4\nv 1 3 1\nf 1 2 3\n");
    return actors_of(read("[[model]]\nfile = 't.obj'\n" + keys).models).at(0);
  }

  Actor figure(const std::string& keys) const {
    return actors_of(read("[[model]]\nshape = 'figure'\ntriangles = 4672\n" + keys).models).at(0);
  }
};

glm::dvec3 placed(const Actor& actor, const glm::dvec3& point) { return actor.world_from_model * glm::dvec4(point, 1); }

TEST_F(Actors, RotationsGoAboutXThenYThenZ) {
  EXPECT_THAT(placed(triangle("rotation = [0, 90, 0]"), {1, 2, 3}), IsAt(3, 2, -1));
  EXPECT_THAT(placed(triangle("rotation = [90, 90, 0]"), {1, 2, 3}), IsAt(2, -3, -1));
  EXPECT_THAT(placed(triangle("rotation = [90, 90, 90]"), {1, 2, 3}), IsAt(3, 2, -1));
}

TEST_F(Actors, UpComesBeforeScaleRotationAndPosition) {
  EXPECT_THAT(placed(triangle("up = 'z'"), {1, 2, 3}), IsAt(1, 3, -2));
  const Actor actor = triangle("up = 'z'\nscale = [-1, 2, 1]\nrotation = [0, 0, 90]\nposition = [10, 0, 0]");
  EXPECT_THAT(placed(actor, {1, 2, 3}), IsAt(4, -1, -2));
  EXPECT_THAT(actor.bounds.min, IsAt(2, -2, -3));
  EXPECT_THAT(actor.bounds.max, IsAt(8, -1, -1));
}

TEST_F(Actors, HeightScalesAboutTheOriginAsTheModelIsTurned) {
  const Actor actor = triangle("height = 4");
  EXPECT_THAT(actor.bounds.min, IsAt(2, 2, 2));
  EXPECT_THAT(placed(actor, {2, 3, 4}), IsAt(4, 6, 8));
  EXPECT_THAT(triangle("height = 6\nrotation = [90, 0, 0]").bounds.size(), IsAt(2, 6, 4));

  folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const Scene flat = read("[[model]]\nfile = 'flat.obj'\nrotation = [90, 0, 0]\nheight = 1");
  EXPECT_THAT([&] { actors_of(flat.models); }, is_refused_with("s.toml:4: model.height: flat.obj is flat"));
}

TEST_F(Actors, TheAnchorGoesToThePosition) {
  const Actor standing = triangle("height = 4\nanchor = 'bottom'\nposition = [0, 5, 0]");
  EXPECT_THAT(standing.bounds.min, IsAt(-1, 5, -3));
  EXPECT_THAT(placed(standing, {1, 1, 1}), IsAt(-1, 5, -3));
  EXPECT_THAT(triangle("anchor = 'middle'\nposition = [0, 5, 0]").bounds.centre(), IsAt(0, 5, 0));
}

TEST_F(Actors, AnimationsFollowTimeAndSpeed) {
  const Actor actor = figure("time = 0.25\nspeed = 0.5");
  EXPECT_EQ(pose_at(actor, 1).model_from_node, model::pose_at(*actor.model, 0, 0.75).model_from_node);
  EXPECT_NE(pose_at(actor, 1).model_from_node, pose_at(actor, 0).model_from_node);
  EXPECT_EQ(figure("animation = false").animation, std::nullopt);
  EXPECT_EQ(triangle("").animation, std::nullopt);
}

TEST_F(Actors, AWrongAnimationListsTheRightOnes) {
  const std::string name = figure("").model->animations.at(0).name;
  EXPECT_EQ(figure("animation = '" + name + "'").animation, 0);
  EXPECT_THAT([&] { figure("animation = 'Dance'"); }, is_refused_with("s.toml:4: model.animation:", "Dance", name));
  EXPECT_THAT([&] { figure("animation = 99"); }, is_refused_with("no animation 99", name));
  EXPECT_THAT([&] { triangle("animation = 0"); }, is_refused_with("t.obj has no animation 0; it has none"));
}

TEST_F(Actors, ShareAModelAndDoNotDependOnOneAnother) {
  const std::string walker = "[[model]]\nshape = 'figure'\ntriangles = 4672\nheight = 2\n";
  const Scene scene = read(walker + walker + "time = 0.3\n" + walker + "rotation = [0, 30, 0]\n");
  const std::vector<Actor> together = actors_of(scene.models, Levels::add);
  EXPECT_EQ(together[0].model, together[2].model);
  EXPECT_FALSE(together[0].model->primitives[0].levels.empty());
  EXPECT_NE(together[0].bounds.max, together[1].bounds.max);
  for (std::size_t i = 0; i < together.size(); ++i) {
    const Actor alone = actors_of({&scene.models[i], 1}).at(0);
    EXPECT_EQ(alone.world_from_model, together[i].world_from_model);
    EXPECT_EQ(alone.bounds.max, together[i].bounds.max);
  }
}

using ReferenceScenes = testing::WithPublicData;

// Their cameras aim at the middle of the posed vertices, as three.js computed it.
TEST_F(ReferenceScenes, AimAtTheMiddleOfTheBounds) {
  for (const std::string name : {"CesiumMan-glTF-Binary", "Fox-glTF", "KayKitKnight", "OrientationTest-glTF-Binary"}) {
    const Scene scene = read_scene(data / "gltf-reference" / (name + ".toml"));
    const geometry::Box bounds = actors_of(scene.models).at(0).bounds;
    EXPECT_LT(glm::distance(bounds.centre(), *scene.camera.target), 1e-3 * glm::length(bounds.size())) << name;
  }
}

}  // namespace
}  // namespace frusta::scene
