#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// Quantities for people to read. Measured ones keep three digits, or all before the point. One that is not
/// finite is a dash.
namespace frusta::report {

/// Such as "0.25", "12.3" or "1,234".
std::string number_text(double value);
/// Such as "1,234,567".
std::string count_text(std::uint64_t count);
/// Such as "1 rank" or "74 ranks".
std::string count_text(std::uint64_t count, std::string_view noun);
/// Such as "850 µs" or "1.5 s".
std::string seconds_text(double seconds);
std::string milliseconds_text(double ms);
/// Such as "640 kbit/s" or "2 Mbit/s".
std::string bit_rate_text(double mbit_per_s);
/// In powers of 1,000, such as "1.5 MB".
std::string bytes_text(double bytes);
std::string byte_rate_text(double bytes_per_s);
/// Such as "12.5%" for 0.125.
std::string percent_text(double fraction);
/// Such as "a, b and c".
std::string list_text(std::span<const std::string> items);

}  // namespace frusta::report
