#pragma once

#include "core/bytes.h"
#include "image/picture.h"

namespace frusta::image {

enum class Alpha { drop, keep };

/// The same picture always gives the same bytes.
core::Bytes encode_png(const Picture<Rgba>& picture, Alpha alpha);

/// Distances in metres as a 16-bit gray PNG of millimetres. 0 stays 0, and so does what is too far to fit.
core::Bytes encode_depth_png(const Picture<float>& metres);

/// A Portable Float Map.
core::Bytes encode_pfm(const Picture<float>& picture);

core::Bytes encode_jpeg(const Picture<Rgba>& picture, int quality);

}  // namespace frusta::image
