#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace frusta::report {

/// Text that is meant as markup. Any other string is escaped on its way into a page.
struct Html {
  std::string source;

  Html& operator+=(const Html& more) {
    source += more.source;
    return *this;
  }
};

/// Safe between tags and in a quoted attribute.
Html escape(std::string_view text);

namespace detail {
template <class T>
auto argument(const T& value) {
  if constexpr (std::is_same_v<T, Html>) {
    return std::string_view(value.source);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return escape(value).source;
  }
}
}  // namespace detail

/// Like fmt::format, but the result is markup, and arguments that are neither numbers nor Html are escaped.
template <class... Args>
Html html(fmt::format_string<decltype(detail::argument(std::declval<const Args&>()))...> pattern, const Args&... args) {
  return {fmt::format(pattern, detail::argument(args)...)};
}

using Parts = std::initializer_list<std::pair<std::string_view, Html>>;

/// Replaces each {{name}} in `page`. What is put in is not searched again.
Html fill(std::string_view page, Parts parts);

/// Fills the piece of pieces.html that follows the comment with this name.
Html piece(std::string_view name, Parts parts);

}  // namespace frusta::report
