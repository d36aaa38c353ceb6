#include "model/shapes/figure/looks.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <random>

namespace frusta::model::figure {
namespace {

/// The standard fixes what its engines return, but not its distributions.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24F; }
  bool chance(float probability) { return between(0, 1) < probability; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }
  Color color(std::initializer_list<std::uint32_t> choices) { return color_of(one_of(choices)); }

 private:
  std::mt19937 engine_;
};

Build roll_build(Dice& dice, bool woman) {
  const float weight = dice.between(-1, 1);
  return {.scale = woman ? dice.between(0.96F, 1) : dice.between(0.985F, 1.025F),
          .shoulders = (woman ? 0.158F : 0.182F) + 0.008F * weight,
          .waist = (woman ? 0.122F : 0.148F) + 0.014F * weight,
          .hips = (woman ? 0.168F : 0.162F) + 0.008F * weight,
          .bust = woman ? dice.between(0.01F, 0.018F) : 0,
          .girth = (woman ? 0.92F : 1.05F) + 0.06F * weight};
}

bool is_dark(const Color& skin) { return skin.g < 0.6F; }

Face roll_face(Dice& dice, bool woman) {
  const Color skin = dice.color({0xf6d2b8, 0xefbf9c, 0xe2ab82, 0xcf9468, 0xb0764d, 0x96603e, 0x7d4f35});
  return {
      .skin = skin,
      .eyes = is_dark(skin) ? dice.color({0x4a2c17, 0x2e1c12}) : dice.color({0x4a2c17, 0x6b4a22, 0x3d6a8f, 0x4a6b3f}),
      .lips = skin * (woman ? Color(0.88F, 0.5F, 0.56F) : Color(0.82F, 0.62F, 0.62F)),
      .beard = !woman && dice.chance(0.3F),
      .glasses = dice.chance(0.18F)};
}

Hair roll_hair(Dice& dice, bool woman, const Face& face) {
  using enum HairStyle;
  Hair hair;
  hair.style = woman ? dice.one_of({bob, bob, bun, ponytail, ponytail, curls})
                     : dice.one_of({shaved, crop, crop, quiff, quiff, curls});
  hair.color = is_dark(face.skin) ? dice.color({0x1f1a1a, 0x2b1e18, 0x3a261b})
                                  : dice.color({0x241c1a, 0x4a2f1e, 0x70452a, 0xa8502a, 0xd6ac5e, 0xb98a48, 0x9c9995});
  hair.thickness = hair.style == shaved ? 0.002F : hair.style == curls ? 0.032F : hair.style == bob ? 0.018F : 0.012F;
  if (hair.style == bob) {
    hair.line = {{{0, 1.682F}, {0.7F, 1.676F}, {1.05F, 1.64F}, {1.2F, 1.53F}, {1.6F, 1.505F}, {3.2F, 1.5F}}};
  } else if (woman) {
    hair.line = {{{0, 1.705F}, {0.7F, 1.682F}, {1.3F, 1.63F}, {1.7F, 1.62F}, {2.1F, 1.56F}, {3.2F, 1.55F}}};
  } else {
    hair.line = {{{0, 1.692F}, {0.85F, 1.695F}, {1.25F, 1.62F}, {1.7F, 1.625F}, {2.1F, 1.555F}, {3.2F, 1.545F}}};
  }
  return hair;
}

Clothes roll_clothes(Dice& dice) {
  using enum Pattern;
  return {.pattern = dice.one_of({plain, stripes, band, checks, emblem, jacket, jacket, raglan}),
          .shirt = dice.color({0xd6453d, 0xee7f35, 0xf0b93a, 0x4f9e58, 0x1f9c96, 0x3a8fd6, 0x3256a8, 0x7b56b3, 0xe0709a,
                               0x9c2f45, 0x2d6b55, 0x8cc4e0}),
          .accent = dice.color({0xf4f1e8, 0xf4f1e8, 0xf2e2bd, 0x252c40}),
          .trousers = dice.color({0x2c4268, 0x46699a, 0x2a2c33, 0x565b66, 0xbba47c, 0x59623f, 0x6b4833, 0xddd6c6}),
          .shoes = dice.color({0xe9e7e2, 0x26262b, 0x74452a, 0xc23b35, 0x2f4f8a}),
          .shirt_y = dice.between(0.92F, 0.96F),
          .sleeves_y = dice.one_of({1.23F, 1.23F, 1.06F, 0.9F, 0.9F}),
          .trousers_y = dice.one_of({0.1F, 0.1F, 0.1F, 0.22F, 0.55F})};
}

Gait roll_gait(Dice& dice, bool woman) {
  return {.period_s = dice.between(1, 1.2F),
          .stride = dice.between(1.02F, 1.2F),
          .phase = dice.between(0, 1),
          .arm_swing_rad = dice.between(0.22F, 0.36F),
          .elbow_bend_rad = dice.between(0.25F, 0.5F),
          .hip_sway_rad = woman ? dice.between(0.05F, 0.075F) : dice.between(0.025F, 0.045F)};
}

}  // namespace

float Hair::depth(float angle, float y) const {
  const glm::vec2 metres_per_unit(0.1F, 1);
  float nearest = 1;
  bool inside = false;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const glm::vec2 along = (line[i] - line[i - 1]) * metres_per_unit;
    const glm::vec2 place = (glm::vec2(angle, y) - line[i - 1]) * metres_per_unit;
    const glm::vec2 away = place - along * std::clamp(glm::dot(place, along) / glm::dot(along, along), 0.0F, 1.0F);
    nearest = std::min(nearest, glm::dot(away, away));
    if (place.x >= 0) inside = along.x * place.y > along.y * place.x;
  }
  return inside ? std::sqrt(nearest) : -std::sqrt(nearest);
}

Looks looks_of(std::uint32_t variant) {
  Dice dice(variant);
  const bool woman = variant % 2 == 1;
  const Face face = roll_face(dice, woman);
  return {roll_build(dice, woman), face, roll_hair(dice, woman, face), roll_clothes(dice), roll_gait(dice, woman)};
}

}  // namespace frusta::model::figure
