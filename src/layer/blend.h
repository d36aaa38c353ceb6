#pragma once

#include <array>
#include <cstdint>

#include "image/picture.h"
#include "layer/stack.h"

namespace frusta::layer {

/// One sample of each pixel of a tile's row.
struct SampleRow {
  alignas(64) std::array<image::Rgba, codec::tile_side> color;
  /// The opaque patch that shows, as its place in the stack; the stack's size where none does.
  alignas(64) std::array<std::uint32_t, codec::tile_side> winner;
  /// The winner's, or 0.
  alignas(64) std::array<float, codec::tile_side> depth;
};

/// Lays the stack's blended patches over row `y` of the tile, from far to near, in linear light.
void blend_row(const Stack& stack, int y, std::array<SampleRow, sample_count>& samples);

}  // namespace frusta::layer
