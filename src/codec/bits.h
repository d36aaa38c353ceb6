#pragma once

#include "codec/values.h"
#include "core/bytes.h"

namespace frusta::codec {

Values equal_widths(std::size_t count, std::uint32_t width);

/// Appends the low bits of each field, 0 to 32 of them, from the low end of each byte up. Zeros fill the last byte.
void pack_bits(const Values& fields, const Values& widths, core::Bytes& out);

/// Reads one field for each width.
void unpack_bits(core::ByteReader& in, const Values& widths, Values& fields);

}  // namespace frusta::codec
