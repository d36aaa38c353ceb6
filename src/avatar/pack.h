#pragma once

#include "avatar/figure.h"
#include "core/bytes.h"

namespace frusta::avatar {

/// For processes of one build.
core::Bytes pack(const Figure& figure);

/// Trusts nothing: any bytes give a valid model within an avatar's counts, or a core::Error.
Figure unpack(core::ByteSpan bytes);

}  // namespace frusta::avatar
