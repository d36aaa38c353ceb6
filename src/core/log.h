#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace frusta::core {

enum class Severity { info, warning, error };

/// Writes one line to standard error. Safe from any thread.
void log_line(Severity severity, std::string_view text);

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  log_line(Severity::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  log_line(Severity::warning, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace frusta::core
