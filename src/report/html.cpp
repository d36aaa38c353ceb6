#include "report/html.h"

#include <algorithm>

#include "core/error.h"
#include "embedded/pieces.html.h"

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

Html fill(std::string_view page, Parts parts) {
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

Html piece(std::string_view name, Parts parts) {
  const std::string_view all = embedded::pieces_html;
  const std::string heading = fmt::format("<!-- {} -->", name);
  const std::size_t at = all.find(heading);
  if (at == std::string_view::npos) throw core::Error("no piece of a page is named {}", name);
  const std::string_view rest = all.substr(at + heading.size());
  return fill(rest.substr(0, rest.find("<!--")), parts);
}

}  // namespace frusta::report
