#pragma once

#include "image/picture.h"
#include "model/shapes/figure/looks.h"

namespace frusta::model::figure {

/// The base color of all the charts.
image::Picture<image::Rgba> paint(const Looks& looks);

}  // namespace frusta::model::figure
