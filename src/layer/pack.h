#pragma once

#include "codec/codec.h"
#include "core/bytes.h"
#include "layer/depth.h"
#include "layer/sheet.h"

namespace frusta::layer {

/// Quantizes a sheet's depth, which happens here alone, and appends a patch for each tile that it covers a part of.
void pack(const Sheet& sheet, Encoding encoding, codec::Codec codec, core::Bytes& layer);

}  // namespace frusta::layer
