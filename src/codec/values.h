#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "codec/tile.h"

namespace frusta::codec {

/// The most 32-bit lanes that the codecs use in one vector.
inline constexpr std::size_t max_lanes = 16;

/// The color or the depth of a tile.
using Plane = std::array<std::uint32_t, tile_pixels>;

/// A number for each of some pixels of a tile, in row order. Past `count`, vector code may read and write anything.
struct Values {
  alignas(64) std::array<std::uint32_t, tile_pixels + max_lanes> items;
  std::size_t count = 0;
};

/// A plane whose pixels have `bytes` bytes of their own, and `fill` in the bytes above.
struct PlaneFormat {
  int bytes = 4;
  std::uint32_t fill = 0;

  constexpr std::uint32_t mask() const { return ~0U >> (32 - 8 * bytes); }
};

constexpr PlaneFormat color_format(TileFormat format) {
  return format.has_alpha ? PlaneFormat{} : PlaneFormat{.bytes = 3, .fill = 0xff000000};
}

constexpr PlaneFormat depth_format(TileFormat format) { return {.bytes = format.depth_bytes}; }

}  // namespace frusta::codec
