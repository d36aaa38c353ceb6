#pragma once

#include <optional>
#include <string_view>

namespace frusta::loadgen {

/// Without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);

/// Nothing unless the whole text, once trimmed, is a finite number.
std::optional<double> to_number(std::string_view text);

}  // namespace frusta::loadgen
