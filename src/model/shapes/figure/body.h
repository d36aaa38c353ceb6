#pragma once

#include <vector>

#include "model/shapes/figure/loft.h"
#include "model/shapes/figure/looks.h"
#include "model/shapes/figure/skeleton.h"

namespace frusta::model::figure {

/// The outside of the dressed figure, at rest.
std::vector<Tube> body_of(const Looks& looks, const Skeleton& skeleton);

}  // namespace frusta::model::figure
