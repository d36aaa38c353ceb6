#include "geometry/sub_frustum.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "geometry/box.h"

namespace frusta::geometry {
namespace {

const View square{.size = {100, 100}};

std::vector<glm::dvec3> corners_of(const Box& box) {
  std::vector<glm::dvec3> corners(8);
  for (int i = 0; i < 8; ++i) corners[i] = box.corner(i);
  return corners;
}

std::optional<SubFrustum> fit_box(const Box& box) { return fit_around(corners_of(box), glm::dmat4(1), square, 0); }

TEST(Fit, FollowsTheProjectionOfABox) {
  const SubFrustum fitted = fit_box({{0.5, -1.01, -4}, {1.01, 0.5, -2}}).value();
  EXPECT_EQ(fitted.rect, (Rect{56, 36, 20, 40}));
  EXPECT_NEAR(fitted.near_m, 2, 1e-5);
  EXPECT_NEAR(fitted.far_m, 4, 1e-5);
}

TEST(Fit, FindsNothingOutOfView) {
  EXPECT_FALSE(fit_box({{-1, -1, 1}, {1, 1, 2}}));
  EXPECT_FALSE(fit_box({{5, -1, -3}, {6, 1, -2}}));
  EXPECT_FALSE(fit_box({{5, -1, -3}, {6, 1, 3}}));
  EXPECT_FALSE(fit_box({{-1, -1, -2000}, {1, 1, -1500}}));
}

TEST(Fit, GivesAFloorUnderTheCameraTheLowerHalf) {
  const SubFrustum fitted = fit_box({{-50, -1, -10.1}, {50, -1, 50}}).value();
  EXPECT_EQ(fitted.rect, (Rect{0, 54, 100, 46}));
  EXPECT_NEAR(fitted.near_m, 1, 1e-5);
}

TEST(Fit, GivesARoomAroundTheCameraEverything) {
  const SubFrustum fitted = fit_box({{-5, -5, -5}, {5, 5, 5}}).value();
  EXPECT_EQ(fitted.rect, (Rect{0, 0, 100, 100}));
  EXPECT_EQ(fitted.near_m, square.near_m);
}

TEST(Fit, HoldsEveryVisiblePointOfTheHull) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  const auto any_vector = [&] { return glm::dvec3{any(random), any(random), any(random)}; };
  int visible = 0;
  for (int trial = 0; trial < 500; ++trial) {
    View view{.position = any_vector() * 3.0, .tangents = {-0.4, 0.9, -0.7, 0.3}, .size = {131, 77}, .far_m = 4};
    view.orientation = looking_at(view.position, any_vector());
    const std::vector points{any_vector() * 2.0, any_vector() * 2.0, any_vector() * 2.0, any_vector() * 2.0};
    const auto fitted = fit_around(points, view_from_world(view), view, 0);
    for (int i = 0; i < 50; ++i) {
      glm::dvec3 point = points[i % 4];
      for (int k = 1; k < 4; ++k) point = glm::mix(point, points[(i + k) % 4], std::pow(any(random), 4));
      const glm::dvec4 in_view = view_from_world(view) * glm::dvec4(point, 1);
      const auto is_within = [&](const Rect& rect, double near_m, double far_m) {
        const glm::dvec4 clip = clip_from_view(view, rect) * in_view;
        return std::abs(clip.x) <= clip.w && std::abs(clip.y) <= clip.w && clip.w >= near_m && clip.w <= far_m;
      };
      if (!is_within({0, 0, 131, 77}, view.near_m, view.far_m)) continue;
      ++visible;
      ASSERT_TRUE(fitted && is_within(fitted->rect, fitted->near_m, fitted->far_m)) << "trial " << trial;
    }
  }
  EXPECT_GT(visible, 2000);
}

TEST(Projection, PutsTheTopRowFirstAndTheNearPlaneAtOne) {
  const glm::dvec4 clip = clip_from_view(square, {50, 0, 50, 50}) * glm::dvec4(0, 0.1, -0.1, 1);
  EXPECT_NEAR(glm::distance(glm::dvec3(clip) / clip.w, {-1, -1, 1}), 0, 1e-12);
}

TEST(Cut, FollowsTheGrid) {
  EXPECT_EQ(cut({30, 60, 10, 5}, 32),
            (std::vector<Rect>{{30, 60, 2, 4}, {32, 60, 8, 4}, {30, 64, 2, 1}, {32, 64, 8, 1}}));
}

}  // namespace
}  // namespace frusta::geometry
