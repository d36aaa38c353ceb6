#pragma once

#include <string>

#include "image/picture.h"

namespace frusta::report {

/// Averages squares of pixels, in linear light and weighted by alpha, so that no side is over `max_side`.
image::Picture<image::Rgba> shrink(const image::Picture<image::Rgba>& picture, int max_side);

/// The picture as a `data:` URL: JPEG if it is opaque, and PNG if it is not.
std::string data_url(const image::Picture<image::Rgba>& picture);

}  // namespace frusta::report
