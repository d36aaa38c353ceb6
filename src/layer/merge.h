#pragma once

#include <span>

#include "core/bytes.h"

namespace frusta::layer {

/// One layer that resolves to the same picture as these do, whatever others it meets later. It only leaves out what is
/// hidden: no color or depth changes.
core::Bytes merge(std::span<const core::Bytes> layers);

}  // namespace frusta::layer
