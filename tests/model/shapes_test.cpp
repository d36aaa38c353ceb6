#include "model/shapes.h"

#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "geometry/box.h"
#include "model/posed.h"
#include "support/errors.h"

namespace frusta::model {
namespace {

using testing::is_refused_with;

struct Survey {
  std::size_t triangles = 0;
  std::size_t without_area = 0;
  /// Triangles whose winding goes against their normals.
  std::size_t inverted = 0;
  double area = 0;
  /// Negative if the surface faces inwards.
  double volume = 0;
  geometry::Box bounds;
};

Survey survey(const Model& model) {
  Survey found;
  for (const Primitive& primitive : model.primitives) {
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      glm::dmat3 corners;
      glm::dvec3 normal(0);
      for (int k = 0; k < 3; ++k) {
        found.bounds.add(corners[k] = primitive.positions.at(primitive.indices[i + k]));
        normal += primitive.normals.at(primitive.indices[i + k]);
      }
      const glm::dvec3 front = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
      ++found.triangles;
      found.without_area += glm::length(front) > 1e-10 ? 0 : 1;
      found.inverted += glm::dot(front, normal) > 0 ? 0 : 1;
      found.area += glm::length(front) / 2;
      found.volume += glm::determinant(corners) / 6;
    }
  }
  return found;
}

/// In a first-in, first-out vertex cache.
int cache_misses(const Primitive& primitive, int cache_size) {
  std::vector<int> entered(primitive.positions.size(), -cache_size);
  int misses = 0;
  for (const std::uint32_t index : primitive.indices) {
    if (misses - entered[index] >= cache_size) entered[index] = ++misses;
  }
  return misses;
}

Model figure(std::uint32_t triangles, std::uint32_t variant) {
  return make_shape({ShapeKind::figure, triangles, variant});
}

TEST(Shapes, HaveTheirSizesAndFaceTheRightWay) {
  struct Case {
    ShapeKind kind;
    double area, volume;
    glm::dvec3 min, max;
  };
  const double pi = std::numbers::pi;
  for (const Case& expected : {Case{ShapeKind::box, 6, 1, glm::dvec3(-0.5), glm::dvec3(0.5)},
                               Case{ShapeKind::sphere, pi, pi / 6, glm::dvec3(-0.5), glm::dvec3(0.5)},
                               Case{ShapeKind::plate, 1, 0, {-0.5, -0.5, 0}, {0.5, 0.5, 0}},
                               Case{ShapeKind::room, 108, -72, {-3, 0, -2}, {3, 3, 2}}}) {
    const Survey found = survey(make_shape({.kind = expected.kind}));
    EXPECT_NEAR(found.area, expected.area, 0.01);
    EXPECT_NEAR(found.volume, expected.volume, 0.005);
    EXPECT_LT(glm::distance(found.bounds.min, expected.min) + glm::distance(found.bounds.max, expected.max), 0.002);
    EXPECT_EQ(found.inverted + found.without_area, 0U);
  }
}

TEST(Shapes, TheRoomNamesItsSurfaces) {
  const Model room = make_shape({.kind = ShapeKind::room});
  ASSERT_EQ(room.primitives.size(), 3U);
  for (const Primitive& primitive : room.primitives) {
    const float up = primitive.normals[0].y;
    EXPECT_EQ(room.materials[primitive.material].name, up > 0 ? "floor" : up < 0 ? "ceiling" : "wall");
  }
}

TEST(Shapes, ASphereHasAboutTheTrianglesAskedFor) {
  for (const std::uint32_t triangles : {8, 9, 100, 5001}) {
    const Survey found = survey(make_shape({ShapeKind::sphere, triangles}));
    EXPECT_NEAR(found.triangles, triangles, 0.12 * triangles);
    EXPECT_EQ(found.inverted + found.without_area, 0U);
  }
}

TEST(Shapes, RefuseImpossibleTriangleCounts) {
  EXPECT_THAT([] { figure(999, 0); }, is_refused_with("figure", "1000", "999"));
  EXPECT_THAT([] { make_shape({ShapeKind::sphere, 4'000'000'000}); }, is_refused_with("sphere", "20000000"));
  EXPECT_THAT([] { make_shape({ShapeKind::box, 12}); }, is_refused_with("box", "fixed"));
}

TEST(Figure, HasExactlyTheTrianglesAskedFor) {
  Random random(1);
  for (std::uint32_t variant = 0; variant < 64; ++variant) {
    const std::uint32_t triangles = 1000 + variant % 2 * random.below(6000) + variant % 4 / 2;
    const Survey found = survey(figure(triangles, variant));
    EXPECT_EQ(found.triangles, triangles);
    EXPECT_EQ(found.without_area, 0U);
    EXPECT_LT(found.inverted, triangles / 30);
    EXPECT_EQ(found.bounds.min.y, 0);
  }
}

TEST(Figure, IsAsPublished) {
  const Model model = make_shape({.kind = ShapeKind::figure});
  ASSERT_EQ(model.primitives.size(), 1U);
  const Primitive& mesh = model.primitives[0];
  EXPECT_EQ(mesh.indices.size(), 3U * 61666);
  EXPECT_LT(mesh.positions.size(), 32000U);
  EXPECT_LT(cache_misses(mesh, 24), 0.65 * 61666);
  EXPECT_EQ(survey(model).without_area, 0U);

  std::set<std::string> names;
  for (const std::uint32_t joint : model.skins[0].joints) names.insert(model.nodes[joint].name);
  EXPECT_EQ(names.size(), 59U);
  EXPECT_TRUE(names.contains("RightHandPinky3"));
  EXPECT_EQ(model.animations.at(0).name, "walk");
  EXPECT_EQ(model.animations.at(1).name, "idle");
}

TEST(Figure, DependsOnItsVariantAlone) {
  const Model first = figure(1000, 1);
  const Model again = figure(1000, 1);
  const Model other = figure(1000, 3);
  EXPECT_TRUE(first.primitives[0].positions == again.primitives[0].positions && first.pictures == again.pictures);
  EXPECT_TRUE(first.primitives[0].positions != other.primitives[0].positions && first.pictures != other.pictures);
}

TEST(Figure, MovesSmoothlyWithAFootOnTheFloor) {
  const int frames = 50;
  for (std::uint32_t variant = 0; variant < 8; ++variant) {
    const Model model = figure(1500, variant);
    for (const std::uint32_t animation : {0, 1}) {
      const double step_s = model.animations[animation].duration_s / frames;
      std::vector<glm::dvec3> last = posed_positions(model, pose_at(model, animation, -step_s));
      for (int frame = 0; frame < frames; ++frame) {
        const std::vector<glm::dvec3> posed = posed_positions(model, pose_at(model, animation, frame * step_s));
        const geometry::Box bounds = geometry::box_around(posed);
        ASSERT_NEAR(bounds.min.y, 0, 0.008) << variant << " at " << frame;
        ASSERT_NEAR(bounds.max.y, 1.75, 0.13);
        ASSERT_TRUE(std::ranges::equal(posed, last, [](auto& a, auto& b) { return glm::distance(a, b) < 0.09; }));
        last = posed;
      }
    }
  }
}

}  // namespace
}  // namespace frusta::model
