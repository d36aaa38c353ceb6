#include "codec/raw.h"

#include <bit>
#include <cstring>

namespace frusta::codec {
namespace {

template <class Visit>
void for_each_covered(const Coverage& coverage, Visit visit) {
  for (int y = 0; y < tile_side; ++y) {
    for (std::uint32_t row = coverage[y]; row != 0; row &= row - 1) visit(y * tile_side + std::countr_zero(row));
  }
}

}  // namespace

void encode_raw(TileFormat format, const Tile& tile, core::Bytes& out) {
  core::append(out, tile.coverage);
  const std::size_t start = out.size();
  out.resize(start + tile_pixels * 9 + 4);
  std::uint8_t* next = out.data() + start;
  for_each_covered(tile.coverage, [&](int pixel) {
    if (format.has_samples) *next++ = tile.samples[pixel];
    std::memcpy(next, &tile.color[pixel], 4);
    next += format.has_alpha ? 4 : 3;
    std::memcpy(next, &tile.depth[pixel], 4);
    next += format.depth_bytes;
  });
  out.resize(next - out.data());
}

void decode_raw(TileFormat format, core::ByteReader& in, Tile& tile) {
  tile.coverage = in.read<Coverage>();
  const std::size_t color_bytes = format.has_alpha ? 4 : 3;
  for_each_covered(tile.coverage, [&](int pixel) {
    tile.samples[pixel] = format.has_samples ? in.read<std::uint8_t>() : all_samples;
    tile.color[pixel] = 0xff000000;
    std::memcpy(&tile.color[pixel], in.take(color_bytes).data(), color_bytes);
    tile.depth[pixel] = 0;
    std::memcpy(&tile.depth[pixel], in.take(format.depth_bytes).data(), format.depth_bytes);
  });
}

}  // namespace frusta::codec
