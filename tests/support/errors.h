#pragma once

#include <gmock/gmock.h>

#include "core/error.h"

namespace frusta::testing {

/// Matches a function that throws an InputError whose message holds all the given words.
template <class... Words>
auto is_refused_with(const Words&... words) {
  return ::testing::ThrowsMessage<core::InputError>(::testing::AllOf(::testing::HasSubstr(words)...));
}

}  // namespace frusta::testing
