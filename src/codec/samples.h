#pragma once

#include "codec/tile.h"
#include "core/bytes.h"

namespace frusta::codec {

/// Appends the sample masks of the pixels on the silhouette, and of the few others that lack a sample.
void encode_samples(const Tile& tile, core::Bytes& out);

/// Needs the tile's coverage. Throws if a pixel has no sample.
void decode_samples(core::ByteReader& in, Tile& tile);

}  // namespace frusta::codec
