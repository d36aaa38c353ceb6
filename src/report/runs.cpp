#include "report/runs.h"

#include <fmt/format.h>

#include <algorithm>

namespace frusta::report {
namespace {

/// The names in a path, from its last to its first.
using Names = std::vector<std::string>;

Names names_of(const std::filesystem::path& path) {
  Names names;
  for (const std::filesystem::path& name : std::filesystem::absolute(path).lexically_normal().relative_path()) {
    if (!name.empty()) names.push_back(name);
  }
  std::ranges::reverse(names);
  return names;
}

}  // namespace

std::vector<std::string> labels_of(std::span<const std::filesystem::path> paths) {
  std::vector<Names> all(paths.size());
  std::ranges::transform(paths, all.begin(), names_of);
  std::vector<std::string> labels;
  for (auto own = all.begin(); own != all.end(); ++own) {
    std::ptrdiff_t shared = 0;
    for (const Names& other : all) {
      if (other != *own) shared = std::max(shared, std::ranges::mismatch(*own, other).in1 - own->begin());
    }
    const bool is_whole = shared == std::ssize(*own);
    std::string label = fmt::format("{}{}", is_whole ? "/" : "",
                                    fmt::join(own->rend() - shared - (is_whole ? 0 : 1), own->rend(), "/"));
    if (const auto repeats = std::count(all.begin(), own, *own); repeats != 0)
      label += fmt::format(" ({})", repeats + 1);
    labels.push_back(std::move(label));
  }
  return labels;
}

}  // namespace frusta::report
