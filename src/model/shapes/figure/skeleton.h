#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "model/shapes/figure/looks.h"

namespace frusta::model::figure {

/// An index into the skeleton.
using Joint = std::uint16_t;

namespace joint {
enum Middle : Joint { hips, spine, spine1, spine2, neck, head, head_top, hair1, hair2, middle_count };

/// The joints that each side has. From `fingers` on come three for each finger, from the thumb.
enum Paired : Joint { eye, up_leg, leg, foot, toe_base, toe_end, shoulder, arm, fore_arm, hand, fingers };
inline constexpr int paired_count = fingers + 5 * 3;
inline constexpr int count = middle_count + 2 * paired_count;
}  // namespace joint

struct Side {
  /// Of x.
  float sign;

  constexpr Joint operator[](int paired) const {
    return joint::middle_count + (sign > 0 ? 0 : joint::paired_count) + paired;
  }
  constexpr Joint finger(int which, int knuckle) const { return (*this)[joint::fingers + 3 * which + knuckle]; }
};

/// The figure's own left and right.
inline constexpr std::array<Side, 2> sides{{{1}, {-1}}};

/// At rest the figure stands with its arms hanging, and no joint is turned.
struct Bone {
  std::string name;
  /// Comes first in the skeleton.
  std::optional<Joint> parent;
  /// In the mesh's space.
  glm::vec3 position{0};
};

using Skeleton = std::array<Bone, joint::count>;

/// The joints are named as in Mixamo's rigs.
Skeleton skeleton_of(const Build& build);

}  // namespace frusta::model::figure
