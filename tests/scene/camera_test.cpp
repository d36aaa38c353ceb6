#include "scene/camera.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "scene_fixture.h"

namespace frusta::scene {
namespace {

using geometry::Box;
using geometry::View;

const Box unit_box{glm::dvec3(-0.5), glm::dvec3(0.5)};
constexpr geometry::Size square{100, 100};

/// x and y run from -1 to 1 across the picture; z is the depth in metres.
glm::dvec3 project(const View& view, const glm::dvec3& point) {
  const glm::dvec3 local = glm::conjugate(view.orientation) * (point - view.position);
  return {local.x / -local.z / view.tangents.right, local.y / -local.z / view.tangents.up, -local.z};
}

/// How near the picture's edge, at 1, the box comes; infinite if near or far cuts it.
double extent_of(const Box& box, const View& view) {
  double extent = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 point = project(view, box.corner(corner));
    const bool is_drawn = point.z > view.near_m && point.z < view.far_m;
    if (!is_drawn) return INFINITY;
    extent = std::max({extent, std::abs(point.x), std::abs(point.y)});
  }
  return extent;
}

double any_between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

/// From nanometres to thousands of kilometres, flat or not, away from the origin.
Box any_box() {
  const double unit = std::pow(10, any_between(-9, 6));
  const glm::dvec3 low{any_between(-99, 99), any_between(-99, 99), any_between(-99, 99)};
  return {low * unit, (low + glm::dvec3{any_between(1, 9), any_between(0, 9), any_between(0, 9)}) * unit};
}

geometry::Size any_size() {
  return {static_cast<int>(any_between(200, 2000)), static_cast<int>(any_between(200, 2000))};
}

RC_GTEST_PROP(Framing, FillsThePictureFromTheFrontAndAbove, ()) {
  const Box box = any_box();
  const View view = view_at({}, box, any_size(), 0);
  RC_ASSERT(extent_of(box, view) < 1.0);
  RC_ASSERT(extent_of(box, view) > 0.85);
  RC_ASSERT(view.position.z > box.centre().z && view.position.y > box.centre().y);
}

RC_GTEST_PROP(Framing, HoldsThroughAnOrbitAroundAnyTarget, ()) {
  const Box box = any_box();
  const Camera camera{.orbit_s = 360, .target = box.corner(static_cast<int>(any_between(0, 7)))};
  RC_ASSERT(extent_of(box, view_at(camera, box, any_size(), any_between(0, 360))) < 1.0);
}

TEST(Framing, CopesWithNothingAPointAndACameraAtTheCentre) {
  EXPECT_LT(extent_of(unit_box, view_at({}, Box{}, square, 0)), 1);
  const Box point{glm::dvec3(3), glm::dvec3(3)};
  EXPECT_LT(extent_of(point, view_at({}, point, square, 0)), 1e-9);
  EXPECT_THAT(project(view_at({.position = glm::dvec3(0)}, unit_box, square, 0), {0, 0, -2}), IsAt(0, 0, 2));
}

TEST(PlacedCamera, KeepsTheUsualNearAndFarUnlessTheyCut) {
  const View usual = view_at({.position = glm::dvec3(0, 0, 4)}, unit_box, square, 0);
  EXPECT_EQ(usual.near_m, 0.1);
  EXPECT_EQ(usual.far_m, 1000);
  EXPECT_NEAR(usual.tangents.up, 1 / std::sqrt(3), 1e-12);
  for (const double scale : {1e-4, 1e5}) {
    const Box box{unit_box.min * scale, unit_box.max * scale};
    EXPECT_LT(extent_of(box, view_at({.position = glm::dvec3(0, 0, 4 * scale)}, box, square, 0)), 1) << scale;
  }
}

TEST(PlacedCamera, AGivenNearOrFarHoldsAndStaysOnItsSide) {
  const View near = view_at({.position = glm::dvec3(0, 0, 4), .near_m = 5000}, unit_box, square, 0);
  EXPECT_EQ(near.near_m, 5000);
  EXPECT_GT(near.far_m, 5000);
  const View far = view_at({.position = glm::dvec3(0, 0, 4), .far_m = 0.01}, unit_box, square, 0);
  EXPECT_EQ(far.far_m, 0.01);
  EXPECT_LT(far.near_m, 0.01);
}

TEST(Orbit, TurnsCounterClockwiseAroundTheTarget) {
  Camera camera{.orbit_s = 8, .position = glm::dvec3(1, 2, 4), .target = glm::dvec3(1, 2, 0)};
  const View quarter = view_at(camera, unit_box, square, 2);
  EXPECT_THAT(quarter.position, IsAt(5, 2, 0));
  EXPECT_THAT(project(quarter, *camera.target), IsAt(0, 0, 4));
  camera.orbit_s = -8;
  EXPECT_THAT(view_at(camera, unit_box, square, 2).position, IsAt(-3, 2, 0));
  EXPECT_EQ(duration_s(camera), 8);
  EXPECT_EQ(duration_s({}), 0);
}

TEST(Path, TwoKeysMakeASteadyMove) {
  const Camera camera{.path = {{1, {0, 0, 4}, {0, 0, 0}, 80}, {5, {8, 0, 4}, {8, 0, 0}, 120}}};
  const View view = view_at(camera, unit_box, square, 2);
  EXPECT_THAT(view.position, IsAt(2, 0, 4));
  EXPECT_THAT(project(view, {2, 4, 0}), IsAt(0, 1, 4));
  EXPECT_THAT(view_at(camera, unit_box, square, 0).position, IsAt(0, 0, 4));
  EXPECT_THAT(view_at(camera, unit_box, square, 9).position, IsAt(8, 0, 4));
  EXPECT_EQ(duration_s(camera), 5);
}

RC_GTEST_PROP(Path, MeetsItsKeysSmoothlyWithoutOvershoot, ()) {
  Camera camera;
  double time_s = 0;
  for (int i = 0; i < 5; ++i) camera.path.push_back({time_s += any_between(1, 9), {any_between(-5, 5), 0, 1}});
  const auto x_at = [&](double time) { return view_at(camera, unit_box, square, time).position.x; };
  for (std::size_t i = 1; i + 1 < camera.path.size(); ++i) {
    const CameraKey& key = camera.path[i];
    const CameraKey& next = camera.path[i + 1];
    constexpr double step = 1e-6;
    RC_ASSERT(x_at(key.time_s) == key.position.x);
    RC_ASSERT(std::abs(x_at(key.time_s + step) - 2 * key.position.x + x_at(key.time_s - step)) / step < 1e-3);
    const double between = x_at(std::lerp(key.time_s, next.time_s, any_between(1, 99) / 100));
    RC_ASSERT((between - key.position.x) * (between - next.position.x) <= 0.0);
  }
}

}  // namespace
}  // namespace frusta::scene
