#include "codec/codec.h"

#include "codec/raw.h"

namespace frusta::codec {

void encode(Codec codec, TileFormat format, const Tile& tile, core::Bytes& out) {
  if (codec == Codec::fast || codec == Codec::dense) throw core::Error("this codec is not built");
  encode_raw(format, tile, out);
}

void decode(Codec codec, TileFormat format, core::ByteSpan bytes, Tile& tile) {
  if (codec == Codec::fast || codec == Codec::dense) throw core::Error("this codec is not built");
  core::ByteReader in(bytes);
  decode_raw(format, in, tile);
  if (!in.rest().empty()) throw core::Error("a tile is followed by stray bytes");
}

}  // namespace frusta::codec
