#include "model/hull.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "geometry/box.h"
#include "model/load.h"
#include "model/posed.h"
#include "model/shapes.h"
#include "support/files.h"

namespace frusta::model {
namespace {

struct Fit {
  /// The most by which a vertex lies outside the hull's bounds, as a share of the model's size.
  double escape = 0;
  /// The greatest area of the hull's rectangle over that of the vertices'.
  double looseness = 0;
  std::size_t points = 0;
};

geometry::Box seen_along(const glm::dmat3& axes, const std::vector<glm::dvec3>& points) {
  geometry::Box box;
  for (const glm::dvec3& point : points) box.add(point * axes);
  return box;
}

/// From `first_view` and some at random.
Fit fit_of(const Model& model, const Pose& pose, int views = 12, const glm::dquat& first_view = {1, 0, 0, 0}) {
  std::vector<glm::dvec3> vertices;
  for (const Part part : parts_of(model)) {
    for (std::uint32_t i = 0; i < model.primitives[part.primitive].positions.size(); ++i) {
      vertices.push_back(reference_position(model, pose, part, i));
    }
  }
  const std::vector<glm::dvec3> points = Hull(model).points(pose);

  Fit fit{.points = points.size()};
  Random random(5);
  for (int view = 0; view < views; ++view) {
    const glm::dmat3 axes = glm::mat3_cast(view == 0 ? first_view : random.rotation());
    const geometry::Box inner = seen_along(axes, vertices);
    const geometry::Box outer = seen_along(axes, points);
    const glm::dvec3 escape = glm::max(inner.max - outer.max, outer.min - inner.min) / (1 + glm::length(inner.size()));
    const glm::dvec3 ratio = outer.size() / inner.size();
    fit.escape = std::max({fit.escape, escape.x, escape.y, escape.z});
    fit.looseness = std::max({fit.looseness, ratio.x * ratio.y, ratio.y * ratio.z, ratio.z * ratio.x});
  }
  return fit;
}

void expect_close(const Fit& fit, double looseness) {
  EXPECT_LT(fit.escape, 1e-6);
  EXPECT_LT(fit.looseness, looseness);
  EXPECT_LT(fit.points, 1400U);
}

Pose at_rest(const Model& model) { return pose_at(model, std::nullopt, 0); }

RC_GTEST_PROP(Hull, HoldsEveryVertex, (std::uint32_t seed)) {
  const Model model = random_model(seed);
  RC_ASSERT(fit_of(model, at_rest(model), 3).escape < 1e-6);
}

TEST(Hull, HoldsAndHugsAWalkingFigure) {
  const Model figure = make_shape({.kind = ShapeKind::figure, .triangles = 4672, .variant = 5});
  for (int frame = 0; frame < 8; ++frame) expect_close(fit_of(figure, pose_at(figure, 0, frame / 7.0)), 1.4);
}

TEST(Hull, HugsBallsRodsAndDiscsAtAnyAngle) {
  const glm::dquat slant = Random(3).rotation();
  for (const glm::dvec3& size : {glm::dvec3(1), {1000, 1, 1}, {100, 100, 1}}) {
    Model model = make_shape({.kind = ShapeKind::sphere});
    for (glm::vec3& position : model.primitives[0].positions) position = slant * (size * glm::dvec3(position));
    expect_close(fit_of(model, at_rest(model), 12, slant), 1.4);
  }
}

TEST(Hull, SpendsItsPointsOnTheLargeParts) {
  Model model = make_shape({.kind = ShapeKind::sphere, .triangles = 400});
  model.primitives.push_back(model.primitives[0]);
  Random random(4);
  for (int i = 0; i < 60; ++i) {
    model.nodes.push_back(
        {.rest = {.translation = 0.3 * random.vector(), .scale = glm::dvec3(0.02)}, .primitives = {1}});
  }
  expect_close(fit_of(model, at_rest(model)), 1.2);
}

TEST(Hull, HugsWhatAMorphTargetGrowsFromAPoint) {
  Model model = make_shape({.kind = ShapeKind::sphere});
  Primitive& ball = model.primitives[0];
  ball.morph_targets = {{.positions = ball.positions}};
  std::ranges::fill(ball.positions, glm::vec3(0));
  model.nodes[0].morph_weights = {1};
  expect_close(fit_of(model, at_rest(model)), 1.6);
}

TEST(Hull, LeavesOutWhatIsNotDrawn) {
  Model model = make_shape({.kind = ShapeKind::box});
  model.primitives[0].positions.emplace_back(50);
  EXPECT_EQ(geometry::box_around(Hull(model).points(at_rest(model))).max, glm::dvec3(0.5));
  model.nodes[0].primitives.clear();
  EXPECT_TRUE(Hull(model).points(at_rest(model)).empty());
}

using PublicHulls = testing::WithPublicData;

TEST_F(PublicHulls, AreWithinTwiceTheArea) {
  for (const char* name :
       {"CesiumMan/glTF-Binary/CesiumMan.glb", "Fox/glTF/Fox.gltf", "KayKitKnight/Knight.glb",
        "MorphStressTest/glTF-Binary/MorphStressTest.glb", "NormalTangentTest/glTF-Binary/NormalTangentTest.glb"}) {
    SCOPED_TRACE(name);
    std::vector<std::string> warnings;
    const Model model = load(data / "gltf" / name, warnings);
    for (std::uint32_t i = 0; i < 6; ++i) {
      const std::size_t count = model.animations.size();
      expect_close(fit_of(model, count > 0 ? pose_at(model, i * count / 6, 0.37 * i) : at_rest(model), 6), 2);
    }
  }
}

}  // namespace
}  // namespace frusta::model
