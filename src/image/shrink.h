#pragma once

#include "image/picture.h"

namespace frusta::image {

/// Averages squares of pixels, in linear light and weighted by alpha, so that no side is over `max_side`.
Picture<Rgba> shrink(const Picture<Rgba>& picture, int max_side);

}  // namespace frusta::image
