#pragma once

#include "codec/codec.h"

namespace frusta::codec {

/// The color and the depth section of a tile. Each needs the tile's coverage, and nothing of the other.
void encode_color(Codec codec, TileFormat format, const Tile& tile, core::Bytes& out);
void encode_depth(Codec codec, TileFormat format, const Tile& tile, core::Bytes& out);

void decode_color(Codec codec, TileFormat format, core::ByteReader& in, Tile& tile);
void decode_depth(Codec codec, TileFormat format, core::ByteReader& in, Tile& tile);

}  // namespace frusta::codec
