#include "render/cull.h"

#include <gtest/gtest.h>

#include <glm/gtc/type_precision.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace frusta::render {
namespace {

const std::vector<glm::vec2> four_samples{{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
constexpr int side = 8;

/// A plain rasterizer's answer, on vertices snapped to 1/256 of a pixel.
bool covers_a_sample(std::span<const glm::vec3> corners, Winding drawn) {
  std::array<glm::i64vec2, 3> at;
  for (int i = 0; i < 3; ++i) at[i] = glm::round((glm::dvec2(corners[i]) + 1.0) * (side * 128.0));
  const auto area = [](auto a, auto b, auto c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); };
  const std::int64_t sign = glm::sign(area(at[0], at[1], at[2]));
  if (sign == 0 || (drawn != Winding::both && (sign < 0) != (drawn == Winding::clockwise))) return false;
  for (int pixel = 0; pixel < side * side; ++pixel) {
    for (const glm::vec2& sample : four_samples) {
      const glm::i64vec2 p = (glm::vec2(pixel % side, static_cast<int>(pixel / side)) + sample) * 256.0F;
      if (sign * area(at[0], at[1], p) >= 0 && sign * area(at[1], at[2], p) >= 0 && sign * area(at[2], at[0], p) >= 0)
        return true;
    }
  }
  return false;
}

TEST(Culler, KeepsEveryTriangleThatCoversASampleAndFewOthers) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(-1, 1);
  std::vector<glm::vec3> positions;
  for (int i = 0; i < 6001; ++i) {
    const glm::vec3 centre(1.1F * any(random), 1.1F * any(random), 0);
    const glm::vec3 extent(i % 10 == 0 ? 0.3F : 0.07F, i % 7 == 0 ? 0.002F : 0.07F, 0);
    for (int corner = 0; corner < 3; ++corner)
      positions.push_back(centre + extent * glm::vec3(any(random), any(random), 0));
  }
  std::vector<std::uint32_t> indices(positions.size());
  std::iota(indices.begin(), indices.end(), 0);
  glm::mat4 clip_from_part(1);
  clip_from_part[3].z = 0.5;

  Culler culler(four_samples);
  for (const Winding drawn : {Winding::clockwise, Winding::counter_clockwise, Winding::both}) {
    const auto kept =
        culler.survivors({&positions[0].x, positions.size()}, indices, clip_from_part, {side, side}, drawn);
    EXPECT_TRUE(std::ranges::is_sorted(kept));
    const std::set<std::uint32_t> survivors(kept.begin(), kept.end());
    std::size_t needed = 0;
    for (std::uint32_t first = 0; first < indices.size(); first += 3) {
      if (!covers_a_sample(std::span(positions).subspan(first, 3), drawn)) continue;
      needed += 3;
      ASSERT_TRUE(survivors.contains(first)) << first;
    }
    EXPECT_GT(needed, 600U);
    EXPECT_LT(kept.size(), 2 * needed);
  }
}

TEST(Culler, KeepsWhatTheNearPlaneCuts) {
  const std::array<glm::vec3, 3> positions{{{9, 9, -1}, {9, 8, -1}, {0, 0, 1}}};
  const std::array<std::uint32_t, 3> indices{0, 1, 2};
  const glm::mat4 perspective{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, -1}, {0, 0, 0.1, 0}};
  EXPECT_EQ(Culler(four_samples)
                .survivors({&positions[0].x, 3}, indices, perspective, {side, side}, Winding::clockwise)
                .size(),
            3U);
}

}  // namespace
}  // namespace frusta::render
