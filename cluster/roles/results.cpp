#include "roles/results.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <vector>

#include "core/error.h"

namespace frusta::roles {
namespace {

namespace fs = std::filesystem;

/// The number after the first underscore, or 0.
std::uint32_t number_in(const std::string& name) {
  std::uint32_t number = 0;
  std::from_chars(name.data() + (name.find('_') + 1), name.data() + name.size(), number);
  return number;
}

bool is_numbered(const fs::path& path, fmt::format_string<std::uint32_t> pattern) {
  return path.filename() == fmt::format(pattern, number_in(path.filename()));
}

bool is_result(const std::string& name) {
  const std::uint32_t number = number_in(name);
  return name == run_name || name == report_name || name == video_name ||
         name == picture_name("frame", number, "png") || name == picture_name("depth", number, "png") ||
         name == picture_name("depth", number, "pfm");
}

std::vector<fs::path> results_in(const fs::path& folder) {
  std::vector<fs::path> results;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (is_result(entry.path().filename())) results.push_back(entry.path());
    if (!is_numbered(entry.path(), "clients_{}") || !entry.is_directory()) continue;
    for (const fs::directory_entry& stream : fs::directory_iterator(entry)) {
      if (is_numbered(stream.path(), "client_{}.h264")) results.push_back(stream.path());
    }
  }
  return results;
}

}  // namespace

std::string picture_name(std::string_view kind, std::uint32_t number, std::string_view extension) {
  return fmt::format("{}_{:05}.{}", kind, number, extension);
}

void check_results_folder(const fs::path& folder, bool force) {
  std::error_code ignored;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) throw core::InputError("{}: {} is not a folder", folder.string(), existing.string());
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw core::InputError("{}: cannot write there: {}", folder.string(), std::generic_category().message(errno));
  }
  if (force || !fs::exists(folder)) return;
  if (const std::vector<fs::path> results = results_in(folder); !results.empty()) {
    throw core::InputError("{}: already holds results ({}); choose another folder, or replace them with --force",
                           folder.string(), std::ranges::min(results).filename().string());
  }
}

void clear_results_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw core::Error("{}: cannot make the folder: {}", folder.string(), error.message());
  for (const fs::path& result : results_in(folder)) fs::remove(result);
}

}  // namespace frusta::roles
