#pragma once

#include "avatar/child.h"

namespace frusta::avatar {

/// For good: puts the calling process under the limits, and leaves it the descriptors that it has, and memory.
void confine_process(const ChildLimits& limits);

}  // namespace frusta::avatar
