#pragma once

#include <cstddef>
#include <cstdint>

#include "geometry/view.h"
#include "image/picture.h"

namespace frusta::video {

struct Plane {
  std::uint8_t* samples = nullptr;
  std::ptrdiff_t row_bytes = 0;

  std::uint8_t* row(int y) const { return samples + y * row_bytes; }
};

/// 4:2:0: `u` and `v` have one sample at the centre of every 2x2 of `y`.
struct YuvPlanes {
  Plane y;
  Plane u;
  Plane v;
};

/// 4:2:0 holds even sizes only.
constexpr geometry::Size padded_to_even(geometry::Size size) {
  return {size.width + size.width % 2, size.height + size.height % 2};
}

/// Converts with the BT.709 matrix to limited range, over black. The planes have the padded size: an odd picture's last
/// column or row is repeated.
void convert_to_yuv(const image::Picture<image::Rgba>& picture, const YuvPlanes& planes);

}  // namespace frusta::video
