#pragma once

#include <string_view>
#include <vector>

#include "loadgen/motion.h"

namespace frusta::loadgen {

/// Reads the CSV that docs/loadtest.md describes. Throws an InputError that starts with `file` and the line.
std::vector<Waypoint> parse_recording(std::string_view text, std::string_view file);

}  // namespace frusta::loadgen
