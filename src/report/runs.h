#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "record/reader.h"

namespace frusta::report {

struct Run {
  /// Tells it from the others.
  std::string label;
  record::Reader record;
};

/// The last name of each path, after as many of its folders as tell it from the others. A path that comes again gets
/// a number.
std::vector<std::string> labels_of(std::span<const std::filesystem::path> paths);

}  // namespace frusta::report
