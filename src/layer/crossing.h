#pragma once

#include "layer/stack.h"

namespace frusta::layer {

/// Anti-aliases the lines along which multisampled opaque patches pass through each other. A pixel has one depth, so
/// the patch that is in front at its centre gives up the samples at which, going by its neighbours, it is behind.
///
/// It reads only fragments within `contender_share` of the horizon, and their four neighbours. Merging keeps those.
void smooth_crossings(Stack& stack);

}  // namespace frusta::layer
