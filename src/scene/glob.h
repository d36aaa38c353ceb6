#pragma once

#include <filesystem>
#include <vector>

namespace frusta::scene {

/// The regular files that a path with wildcards names, sorted. Each part of the path stands for itself where something
/// has that very name. Otherwise `*`, `?` and `[a-z]` match as in a shell, in any letter case, and `**` matches any
/// number of folders. Wildcards pass over names that start with a dot.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern);

}  // namespace frusta::scene
