#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Quantities for people to read. Measured ones keep three digits, or all before the point.
namespace frusta::report {

/// Such as "0.25", "12.3" or "1,234".
std::string number_text(double value);
/// Such as "1,234,567".
std::string count_text(std::uint64_t count);
/// Such as "1 rank" or "74 ranks".
std::string count_text(std::uint64_t count, std::string_view noun);
/// Such as "850 µs" or "1.5 s".
std::string seconds_text(double seconds);
/// In powers of 1,000, such as "1.5 MB".
std::string bytes_text(double bytes);
/// Such as "12.5%" for 0.125.
std::string percent_text(double fraction);

}  // namespace frusta::report
