#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "geometry/rect.h"
#include "image/picture.h"
#include "layer/depth.h"

namespace frusta::layer {

/// A pixel as the shaders write it.
struct Texel {
  /// The mean of the covered samples.
  image::Rgba color = 0;
  /// The sample mask in the top 4 bits, over the rest of the depth at the pixel's centre. 0 where nothing is covered.
  std::uint32_t samples_and_depth = 0;
};

/// Depths from here to 1 share their top 4 bits, which leaves room for the mask.
inline constexpr float min_depth = 0x1p-31F;

constexpr Texel texel_of(image::Rgba color, std::uint32_t samples, float depth) {
  return {color, samples << 28 | (std::bit_cast<std::uint32_t>(depth) & 0x0FFFFFFF)};
}
constexpr std::uint32_t samples_of(Texel texel) { return texel.samples_and_depth >> 28; }
constexpr float depth_of(Texel texel) {
  return std::bit_cast<float>((texel.samples_and_depth & 0x0FFFFFFF) | std::bit_cast<std::uint32_t>(min_depth));
}

/// One surface of one source in one view, before it is quantized: what is opaque, or one peel of what is blended.
struct Sheet {
  /// The view's place in its tick.
  std::uint16_t view = 0;
  /// Equal depths go to the lower source, and within one to the lower order.
  std::uint16_t source = 0;
  std::uint8_t order = 0;
  bool blended = false;
  bool multisampled = false;
  geometry::Rect rect;
  DepthRange range;
  /// The rectangle's rows.
  std::span<const Texel> texels;
};

}  // namespace frusta::layer
