#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace frusta::core {

/// An enumeration that users spell. Its namespace has `constexpr auto names(Enum)`, an array of string_view in the
/// order of the enumerators.
template <class Enum>
concept Named = requires(Enum value) { names(value); };

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  constexpr auto all = names(Enum{});
  const auto found = std::ranges::find(all, name);
  return found == all.end() ? std::nullopt : std::optional(static_cast<Enum>(found - all.begin()));
}

/// The one of `known` that the fewest edits turn `word` into, whatever the letter case. `known` is not empty.
std::string_view nearest_name(std::string_view word, std::span<const std::string_view> known);

}  // namespace frusta::core
