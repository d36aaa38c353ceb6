#pragma once

#include "codec/values.h"
#include "core/bytes.h"

namespace frusta::codec {

/// Appends the covered pixels as they are, in `format.bytes` bytes each.
void encode_raw(PlaneFormat format, const Coverage& coverage, const Plane& plane, core::Bytes& out);
void decode_raw(PlaneFormat format, const Coverage& coverage, core::ByteReader& in, Plane& plane);

}  // namespace frusta::codec
