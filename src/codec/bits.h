#pragma once

#include "codec/values.h"
#include "core/bytes.h"

namespace frusta::codec {

/// Appends the low bits of each field, 0 to 32 of them, from the low end of each byte up. Zeros fill the last byte.
void pack_bits(const Values& fields, const Values& widths, core::Bytes& out);
void pack_bits(const Values& fields, std::uint32_t width, core::Bytes& out);

/// Reads `fields.count` fields.
void unpack_bits(core::ByteReader& in, const Values& widths, Values& fields);
void unpack_bits(core::ByteReader& in, std::uint32_t width, Values& fields);

}  // namespace frusta::codec
