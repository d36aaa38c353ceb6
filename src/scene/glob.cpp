#include "scene/glob.h"

#include <fnmatch.h>

#include <algorithm>

namespace frusta::scene {
namespace {

namespace fs = std::filesystem;

/// Nothing, where the folder is a file or cannot be read.
std::vector<fs::path> entries_matching(const fs::path& folder, const fs::path& part) {
  std::vector<fs::path> matches;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const fs::path name = entry.path().filename();
    if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0) matches.push_back(folder / name);
  }
  return matches;
}

/// Follows no link, since links may form a cycle.
void add_folder_tree(const fs::path& folder, std::vector<fs::path>& out) {
  out.push_back(folder);
  std::error_code ignored;
  for (const fs::path& entry : entries_matching(folder, "*")) {
    if (fs::is_directory(fs::symlink_status(entry, ignored))) add_folder_tree(entry, out);
  }
}

void add_matches(const fs::path& folder, const fs::path& part, std::vector<fs::path>& out) {
  std::error_code ignored;
  if (fs::exists(folder / part, ignored)) {
    out.push_back(folder / part);
  } else if (part == "**") {
    add_folder_tree(folder, out);
  } else if (part.native().find_first_of("*?[") != std::string::npos) {
    std::ranges::move(entries_matching(folder, part), std::back_inserter(out));
  }
}

}  // namespace

std::vector<fs::path> files_matching(const fs::path& pattern) {
  std::vector<fs::path> paths(1);
  for (const fs::path& part : pattern) {
    std::vector<fs::path> longer;
    for (const fs::path& folder : paths) add_matches(folder, part, longer);
    std::sort(longer.begin(), longer.end());
    longer.erase(std::unique(longer.begin(), longer.end()), longer.end());
    paths = std::move(longer);
  }
  std::error_code ignored;
  std::erase_if(paths, [&](const fs::path& path) { return !fs::is_regular_file(path, ignored); });
  return paths;
}

}  // namespace frusta::scene
