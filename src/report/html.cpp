#include "report/html.h"

#include <algorithm>

#include "core/error.h"

namespace frusta::report {

Html escape(std::string_view text) {
  Html escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped.source += c;
    } else {
      escaped.source += fmt::format("&#{};", int{c});
    }
  }
  return escaped;
}

Html fill(std::string_view page, std::initializer_list<std::pair<std::string_view, Html>> parts) {
  Html filled;
  for (std::size_t open = 0; (open = page.find("{{")) != std::string_view::npos;) {
    const std::size_t close = page.find("}}", open);
    const std::string_view name = page.substr(open + 2, close - open - 2);
    const auto* part = std::ranges::find(parts, name, &std::pair<std::string_view, Html>::first);
    if (part == parts.end()) throw core::Error("a page has no part named {}", name);
    filled.source += page.substr(0, open);
    filled += part->second;
    page.remove_prefix(close + 2);
  }
  filled.source += page;
  return filled;
}

}  // namespace frusta::report
