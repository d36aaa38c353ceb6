#if defined(FRUSTA_CODEC_BIT_PLANE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FRUSTA_CODEC_BIT_PLANE_INL_H
#undef FRUSTA_CODEC_BIT_PLANE_INL_H
#else
#define FRUSTA_CODEC_BIT_PLANE_INL_H
#endif

#include <cstring>

#include "codec/lanes-inl.h"
#include "core/bytes.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::codec::HWY_NAMESPACE {

/// One bit for each number of a list, in words of `max_lanes` bits. It must start as zeros.
using BitPlane = std::array<std::uint16_t, tile_pixels / max_lanes>;

HWY_INLINE void put_bits(std::uint32_t bits, std::size_t i, BitPlane& plane) {
  std::uint16_t& word = plane[i / max_lanes];
  word = (lanes() == max_lanes ? 0 : word) | bits << i % max_lanes;
}

HWY_INLINE std::uint32_t bits_in(const BitPlane& plane, std::size_t i) {
  return bits_at(plane[i / max_lanes], i % max_lanes);
}

inline void write_plane(const BitPlane& plane, std::size_t count, core::Bytes& out) {
  core::append_bytes(out, plane.data(), (count + 7) / 8);
}

/// Bits past `count` are left out.
inline void read_plane(core::ByteReader& in, std::size_t count, BitPlane& plane) {
  const core::ByteSpan bytes = in.take((count + 7) / 8);
  std::memcpy(plane.data(), bytes.data(), bytes.size());
  if (count % max_lanes != 0) plane[count / max_lanes] &= (1U << count % max_lanes) - 1;
}

}  // namespace frusta::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
