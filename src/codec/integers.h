#pragma once

#include "codec/values.h"
#include "core/bytes.h"

namespace frusta::codec {

/// Appends numbers of which most are small, each in about as many bits as it is long, plus at most 4.
void encode_integers(const Values& values, core::Bytes& out);

/// Reads `values.count` numbers.
void decode_integers(core::ByteReader& in, Values& values);

}  // namespace frusta::codec
