#pragma once

#include "codec/tile.h"
#include "core/bytes.h"

namespace frusta::codec {

void encode_raw(TileFormat format, const Tile& tile, core::Bytes& out);
void decode_raw(TileFormat format, core::ByteReader& in, Tile& tile);

}  // namespace frusta::codec
