#pragma once

#include <array>
#include <cstdint>

namespace frusta::codec {

inline constexpr int tile_side = 32;
inline constexpr int tile_pixels = tile_side * tile_side;

/// Bit x of element y tells whether pixel (x, y) is covered.
using Coverage = std::array<std::uint32_t, tile_side>;

/// The pixels of one patch, row by row. Where a pixel is not covered, the planes hold anything.
/// Never write `tile = make_tile()`: GCC 12 does not align the temporary, and vector code faults on it.
struct Tile {
  alignas(64) Coverage coverage;
  /// Red, green, blue and alpha from the low byte up.
  alignas(64) std::array<std::uint32_t, tile_pixels> color;
  /// Quantized depth. Across a triangle it is close to affine in x and y.
  alignas(64) std::array<std::uint32_t, tile_pixels> depth;
  /// Which of its 4 samples a pixel covers: 1 to 15.
  alignas(64) std::array<std::uint8_t, tile_pixels> samples;
};

inline constexpr std::uint8_t all_samples = 15;

/// What a tile holds. A part that it lacks is not read when encoding, and decodes as its constant.
struct TileFormat {
  /// 2, 3 or 4. Depths fit in that many bytes.
  std::uint8_t depth_bytes = 4;
  /// Otherwise alpha is 255.
  bool has_alpha = false;
  /// Otherwise every covered pixel has all_samples.
  bool has_samples = false;
};

}  // namespace frusta::codec
