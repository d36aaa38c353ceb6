#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cstdint>

namespace frusta::model::figure {

/// sRGB, from 0 to 1.
using Color = glm::vec3;

constexpr Color color_of(std::uint32_t hex) {
  return {static_cast<float>(hex >> 16) / 255, static_cast<float>(hex >> 8 & 255) / 255,
          static_cast<float>(hex & 255) / 255};
}

/// Here and in all that describes a figure, lengths are in metres before `scale`, and widths are from the middle.
struct Build {
  float scale = 1;
  float shoulders = 0;
  float waist = 0;
  float hips = 0;
  float bust = 0;
  /// Multiplies the thickness of the limbs.
  float girth = 1;
};

enum class HairStyle : std::uint8_t { shaved, crop, quiff, curls, bob, bun, ponytail };

struct Hair {
  HairStyle style = HairStyle::crop;
  Color color{};
  /// From the brow to the nape, as the angle from the front and the height.
  std::array<glm::vec2, 6> line{};
  float thickness = 0;

  /// How far a place on the head is inside the hair; negative on the skin.
  float depth(float angle, float y) const;
};

struct Face {
  Color skin{};
  Color eyes{};
  Color lips{};
  bool beard = false;
  bool glasses = false;
};

enum class Pattern : std::uint8_t { plain, stripes, band, checks, emblem, jacket, raglan };

struct Clothes {
  Pattern pattern = Pattern::plain;
  Color shirt{};
  Color accent{};
  Color trousers{};
  Color shoes{};
  /// The heights at which they end.
  float shirt_y = 0;
  float sleeves_y = 0;
  float trousers_y = 0;
};

struct Gait {
  /// Of two steps.
  float period_s = 1;
  float stride = 1;
  /// The part of the period that has passed at time 0, so that a crowd does not march.
  float phase = 0;
  float arm_swing_rad = 0;
  float elbow_bend_rad = 0;
  float hip_sway_rad = 0;
};

/// All that tells one figure from another.
struct Looks {
  Build build;
  Face face;
  Hair hair;
  Clothes clothes;
  Gait gait;
};

Looks looks_of(std::uint32_t variant);

}  // namespace frusta::model::figure
