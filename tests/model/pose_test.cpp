#include "model/pose.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numbers>

#include "model/posed.h"

namespace frusta::model {
namespace {

using enum Interpolation;

Model animated(Channel channel, double duration_s = 10) {
  return {.nodes = {{.morph_weights = {0.25F, 0.5F}}}, .animations = {{"", {std::move(channel)}, duration_s}}};
}

double x_at(const Model& model, double time_s) { return pose_at(model, 0, time_s).model_from_node[0][3].x; }

double turn_about_z_at(const Model& model, double time_s) {
  const glm::dvec4 x = pose_at(model, 0, time_s).model_from_node[0][0];
  EXPECT_NEAR(glm::length(x), 1, 1e-9);
  return glm::degrees(std::atan2(x.y, x.x));
}

TEST(Pose, ScalesThenTurnsThenMovesUnderTheParent) {
  const glm::dquat quarter = glm::angleAxis(std::numbers::pi / 2, glm::dvec3(0, 0, 1));
  const Model model{
      .nodes = {{.matrix = glm::dmat4(glm::dmat3(10))}, {.parent = 0, .rest = {{1, 2, 3}, quarter, {2, 1, 1}}}}};
  const glm::dvec4 point = pose_at(model, std::nullopt, 5).model_from_node[1] * glm::dvec4(1, 0, 0, 1);
  EXPECT_LT(glm::distance(point, {10, 40, 30, 1}), 1e-12);
}

TEST(Pose, HoldsAChannelOutsideItsRangeAndLoopsTheAnimation) {
  const Model model = animated({0, Property::translation, linear, {2, 4}, {1, 0, 0, 5, 0, 0}});
  EXPECT_EQ(x_at(model, 0), 1);
  EXPECT_EQ(x_at(model, 2.5), 2);
  EXPECT_EQ(x_at(model, 9), 5);
  EXPECT_EQ(x_at(model, 1e9 + 2.5), 2);
  EXPECT_EQ(x_at(model, -7.5), 2);
}

TEST(Pose, StepsOnTheFrameOfItsKey) {
  const Model model = animated({0, Property::translation, step, {0, 0.1F}, {1, 0, 0, 5, 0, 0}});
  EXPECT_EQ(x_at(model, 0.099), 1);
  EXPECT_EQ(x_at(model, 3.0 / 30), 5);
}

TEST(Pose, TakesOneKeyAndKeysAtOneTime) {
  EXPECT_EQ(x_at(animated({0, Property::translation, linear, {0}, {7, 0, 0}}, 0), 3), 7);
  const Model jump = animated({0, Property::translation, linear, {0, 1, 1, 2}, {0, 0, 0, 1, 0, 0, 8, 0, 0, 9, 0, 0}});
  EXPECT_EQ(x_at(jump, 0.5), 0.5);
  EXPECT_EQ(x_at(jump, 1), 8);
}

TEST(Pose, TurnsEvenlyAndTheShortWay) {
  const float sine = std::sqrt(0.75F);
  for (const float sign : {1.0F, -1.0F}) {
    const Model model = animated({0, Property::rotation, linear, {0, 4}, {0, 0, 0, 1, 0, 0, sign * sine, sign / 2}});
    EXPECT_NEAR(turn_about_z_at(model, 1), 30, 1e-5);
  }
}

TEST(Pose, ASplineReproducesACubic) {
  // t^3 and its slope at 1 and 3. The outer tangents play no part.
  const Model model = animated(
      {0, Property::translation, cubic_spline, {1, 3}, {99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0}});
  for (const double t : {1.0, 1.3, 2.0, 2.9}) EXPECT_NEAR(x_at(model, t), t * t * t, 1e-12);
  EXPECT_EQ(x_at(model, 0), 1);
  EXPECT_EQ(x_at(model, 5), 27);
}

TEST(Pose, NormalizesASplinesRotation) {
  const Model model = animated({0, Property::rotation, cubic_spline, {0, 2}, {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0,
                                                                              0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0}});
  EXPECT_NEAR(turn_about_z_at(model, 1), 90, 1e-9);
}

TEST(Pose, AnimatesAllMorphWeights) {
  const Model model = animated({0, Property::morph_weights, linear, {0, 2}, {0, 1, 1, 3}});
  EXPECT_EQ(pose_at(model, 0, 1).morph_weights[0], (std::vector{0.5F, 2.0F}));
  EXPECT_EQ(pose_at(model, std::nullopt, 1).morph_weights[0], (std::vector{0.25F, 0.5F}));
}

RC_GTEST_PROP(Deform, FollowsTheSpecification, (std::uint32_t seed)) {
  const Model model = random_model(seed);
  const Pose pose = pose_at(model, std::nullopt, 0);
  for (const Part part : parts_of(model)) {
    const std::vector<glm::dvec3> positions = posed_positions(model, pose, part);
    double worst = 0;
    for (std::uint32_t i = 0; i < positions.size(); ++i) {
      worst = std::max(worst, glm::distance(positions[i], reference_position(model, pose, part, i)));
    }
    RC_ASSERT(worst < 2e-5);
  }
}

RC_GTEST_PROP(Deform, GivesTheSameBitsWhateverTheCount, (std::uint32_t seed)) {
  const Model model = random_model(seed);
  const Pose pose = pose_at(model, std::nullopt, 0);
  const std::size_t count = model.primitives[0].positions.size();
  DeformedVertices all;
  DeformedVertices some;
  deform(model, pose, {}, count, all);
  deform(model, pose, {}, seed % count, some);
  RC_ASSERT(some.positions.size() == seed % count);
  RC_ASSERT(std::equal(some.positions.begin(), some.positions.end(), all.positions.begin()));
  RC_ASSERT(std::equal(some.normals.begin(), some.normals.end(), all.normals.begin()));
  RC_ASSERT(all.tangents.empty());
}

/// A slanted triangle on one joint.
Model skinned_triangle(const Transform& joint) {
  return {.nodes = {{.rest = {.translation = {5, 5, 5}}, .primitives = {0}, .skin = 0}, {.rest = joint}},
          .primitives = {{.indices = {0, 1, 2},
                          .positions = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                          .normals = std::vector(3, glm::normalize(glm::vec3(1))),
                          .tangents = std::vector(3, glm::vec4(glm::normalize(glm::vec3(-1, 1, 0)), 1)),
                          .influences = {std::vector(3, Influence{.weights = {1, 0, 0, 0}})}}},
          .skins = {{{1}, {glm::dmat4(1)}}}};
}

TEST(Deform, KeepsNormalsOnTheFrontAndTangentsOnTheSurface) {
  for (const glm::dvec3& scale : {glm::dvec3(2), {3, 1, 0.5}, {-1, 1, 1}, {1, -4, 2}, {-1, -1, 3}, {1, 1, 0}}) {
    const Model model = skinned_triangle({{1, 2, 3}, Random(1).rotation(), scale});
    const Pose pose = pose_at(model, std::nullopt, 0);
    DeformedVertices out;
    deform(model, pose, {}, 3, out);
    const glm::vec3 edge(out.positions[1] - out.positions[0]);
    const glm::vec3 front = glm::cross(edge, glm::vec3(out.positions[2] - out.positions[0]));
    EXPECT_NEAR(glm::dot(glm::normalize(front), glm::normalize(glm::vec3(out.normals[0]))), 1, 1e-5);
    EXPECT_NEAR(glm::dot(glm::normalize(edge), glm::normalize(glm::vec3(out.tangents[0]))), 1, 1e-5);
    EXPECT_NEAR(deform_scale(model, pose, {}), std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)}),
                1e-9);
  }
}

TEST(Deform, GivesEachPartItsOwnSkin) {
  Model model = skinned_triangle({.translation = {1, 2, 3}});
  model.nodes.push_back({.rest = {.translation = {7, 0, 0}, .scale = glm::dvec3(3)}, .primitives = {0}, .skin = 1});
  model.skins.push_back({{2}, {glm::dmat4(1)}});
  const Pose pose = pose_at(model, std::nullopt, 0);
  EXPECT_EQ(posed_positions(model, pose, {0, 0})[0], glm::dvec3(2, 2, 3));
  EXPECT_EQ(posed_positions(model, pose, {2, 0})[0], glm::dvec3(10, 0, 0));
  EXPECT_EQ(deform_scale(model, pose, {0, 0}), 1);
  EXPECT_EQ(deform_scale(model, pose, {2, 0}), 3);
}

TEST(Deform, MorphsNormalsAndTangents) {
  Model model = skinned_triangle({});
  model.nodes[0].morph_weights = {0.5F};
  model.primitives[0].morph_targets = {
      {.normals = std::vector(3, glm::vec3(2, 0, 0)), .tangents = std::vector(3, glm::vec3(0, 0, 4))}};
  DeformedVertices out;
  deform(model, pose_at(model, std::nullopt, 0), {}, 3, out);
  EXPECT_EQ(glm::vec3(out.normals[2]), model.primitives[0].normals[2] + glm::vec3(1, 0, 0));
  EXPECT_EQ(out.tangents[2].z, 2);
}

TEST(Deform, StaysPreciseFarFromTheOrigin) {
  const Model model = skinned_triangle({{4e6, 100, -5e6}, Random(2).rotation()});
  const Pose pose = pose_at(model, std::nullopt, 0);
  EXPECT_LT(glm::distance(posed_positions(model, pose)[1], reference_position(model, pose, {}, 1)), 1e-6);
}

}  // namespace
}  // namespace frusta::model
