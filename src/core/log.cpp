#include "core/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>

namespace frusta::core {
namespace {

spdlog::logger logger_with(const char* pattern) {
  spdlog::logger logger("frusta", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger.set_pattern(pattern);
  return logger;
}

}  // namespace

void log_line(Severity severity, std::string_view text) {
  static spdlog::logger plain = logger_with("%n: %v");
  static spdlog::logger marked = logger_with("%n: %^%l%$: %v");
  if (severity == Severity::info) {
    plain.info(text);
  } else {
    marked.log(severity == Severity::warning ? spdlog::level::warn : spdlog::level::err, text);
  }
}

}  // namespace frusta::core
