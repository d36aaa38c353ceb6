#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>

namespace frusta::model::figure {

inline constexpr int atlas_side = 256;

/// A rectangle of the figure's texture. It shows one half of a body part, which the other half mirrors, so the mesh
/// has no seams. A place on the part is its angle from the front, and its height.
struct Chart {
  /// Repeats the outermost colors, for mipmaps and for samples just outside a triangle.
  static constexpr float margin = 8;

  glm::ivec2 corner;
  glm::ivec2 size;
  /// The places at the top left and the bottom right.
  glm::vec2 first;
  glm::vec2 last;

  glm::vec2 uv_at(const glm::vec2& place) const {
    const glm::vec2 fraction = glm::clamp((place - first) / (last - first), 0.0F, 1.0F);
    return (glm::vec2(corner) + margin + fraction * (glm::vec2(size) - 2 * margin)) / float{atlas_side};
  }

  /// `texel` counts from the chart's corner.
  glm::vec2 place_at(const glm::ivec2& texel) const {
    const glm::vec2 fraction = (glm::vec2(texel) + 0.5F - margin) / (glm::vec2(size) - 2 * margin);
    return first + (last - first) * glm::clamp(fraction, 0.0F, 1.0F);
  }
};

/// Each lies on a multiple of its size, so that no mipmap texel straddles two until a chart is a single texel.
namespace charts {
inline constexpr Chart head{{0, 0}, {128, 128}, {0, 1.73F}, {2.2F, 1.48F}};
inline constexpr Chart torso{{128, 0}, {128, 128}, {0, 1.5F}, {3.15F, 0.88F}};
inline constexpr Chart skin{{0, 128}, {64, 64}, {0, 2}, {3.15F, 0}};
inline constexpr Chart hair{{0, 192}, {64, 64}, {0, 2}, {3.15F, 0}};
inline constexpr Chart shoe{{64, 128}, {64, 128}, {0, 0.11F}, {3.15F, 0}};
inline constexpr Chart leg{{128, 128}, {64, 128}, {0, 0.62F}, {3.15F, 0.06F}};
inline constexpr Chart arm{{192, 128}, {64, 128}, {0, 1.43F}, {3.15F, 0.86F}};
}  // namespace charts

}  // namespace frusta::model::figure
