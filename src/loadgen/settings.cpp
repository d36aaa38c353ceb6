#include "loadgen/settings.h"

#include "core/error.h"
#include "protocol/limits.h"
#include "scene/glob.h"

namespace frusta::loadgen {

std::vector<std::filesystem::path> find_avatars(std::string_view glob) {
  std::vector<std::filesystem::path> files = scene::files_matching(glob);
  if (files.empty()) throw core::InputError("{}: no file matches", glob);
  for (const std::filesystem::path& file : files) {
    const std::uintmax_t bytes = std::filesystem::file_size(file);
    if (bytes == 0) throw core::InputError("{}: the file is empty", file.string());
    if (bytes > protocol::max_upload_bytes) {
      throw core::InputError("{}: an avatar may have {} MiB at most", file.string(), protocol::max_upload_bytes >> 20);
    }
  }
  return files;
}

}  // namespace frusta::loadgen
