#include "report/units.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace frusta::report {
namespace {

constexpr const char* dash = "–";

std::string with_commas(std::string digits) {
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

/// `value` is in the first of `units`, each of which is 1,000 of the one before.
std::string in_best_unit(double value, std::span<const std::string_view> units) {
  if (!std::isfinite(value)) return dash;
  for (; value >= 999.5 && units.size() > 1; units = units.subspan(1)) value /= 1000;
  return fmt::format("{} {}", number_text(value), units.front());
}

}  // namespace

std::string number_text(double value) {
  if (!std::isfinite(value)) return dash;
  if (value >= 999.5) return with_commas(fmt::format("{:.0f}", value));
  return value < 0.0001 ? "0" : fmt::format("{:.3g}", value);
}

std::string count_text(std::uint64_t count) { return with_commas(std::to_string(count)); }

std::string count_text(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string seconds_text(double seconds) {
  return seconds == 0 ? "0" : in_best_unit(seconds * 1e6, std::to_array<std::string_view>({"µs", "ms", "s"}));
}

std::string milliseconds_text(double ms) { return seconds_text(ms / 1000); }

std::string bit_rate_text(double mbit_per_s) {
  return mbit_per_s == 0
             ? "0"
             : in_best_unit(mbit_per_s * 1000, std::to_array<std::string_view>({"kbit/s", "Mbit/s", "Gbit/s"}));
}

std::string bytes_text(double bytes) {
  return in_best_unit(bytes, std::to_array<std::string_view>({"B", "kB", "MB", "GB", "TB", "PB"}));
}

std::string byte_rate_text(double bytes_per_s) {
  return std::isfinite(bytes_per_s) ? bytes_text(bytes_per_s) + "/s" : dash;
}

std::string percent_text(double fraction) { return std::isfinite(fraction) ? number_text(100 * fraction) + "%" : dash; }

std::string list_text(std::span<const std::string> items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

}  // namespace frusta::report
