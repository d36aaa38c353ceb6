#include "codec/codec.h"

#include "codec/coverage.h"
#include "codec/planes.h"
#include "codec/samples.h"

namespace frusta::codec {

void encode(Codec codec, TileFormat format, const Tile& tile, core::Bytes& out) {
  if (tile.coverage == Coverage{}) throw core::Error("a tile to encode covers no pixel");
  encode_coverage(tile.coverage, out);
  if (format.has_samples) encode_samples(tile, out);
  encode_color(codec, format, tile, out);
  encode_depth(codec, format, tile, out);
}

void decode(Codec codec, TileFormat format, core::ByteSpan bytes, Tile& tile) {
  core::ByteReader in(bytes);
  decode_coverage(in, tile.coverage);
  if (format.has_samples) {
    decode_samples(in, tile);
  } else {
    tile.samples.fill(all_samples);
  }
  decode_color(codec, format, in, tile);
  decode_depth(codec, format, in, tile);
  if (!in.rest().empty()) throw core::Error("a tile is followed by stray bytes");
}

}  // namespace frusta::codec
