#pragma once

#include "avatar/child.h"

namespace frusta::avatar {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool can_limit_memory = false;
#else
inline constexpr bool can_limit_memory = true;
#endif

/// With time enough for a sanitizer on a busy machine.
inline constexpr ChildLimits limits_for_tests{
    .memory_bytes = can_limit_memory ? ChildLimits().memory_bytes : std::nullopt, .cpu_s = 300, .wall_s = 900};

}  // namespace frusta::avatar
