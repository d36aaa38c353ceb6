#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/bytes.h"

namespace frusta::core {

/// Reads a whole regular file. Throws InputError if it cannot, or if the file is larger than `max_bytes`.
Bytes read_file(const std::filesystem::path& path, std::uintmax_t max_bytes);

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

/// Who may read a new file: whoever the umask lets, or its owner alone.
enum class Readers { usual, owner };

/// Writes a file that appears under its name whole or not at all.
void write_file(const std::filesystem::path& path, ByteSpan contents, Readers readers = Readers::usual);

/// The file name's extension in lower case, with its dot.
std::string lowercase_extension(const std::filesystem::path& path);

/// A file that is written under a hidden name, and removed unless it is committed.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path final_path);
  PendingFile(const PendingFile&) = delete;
  ~PendingFile();

  /// Where to write.
  const std::filesystem::path& path() const { return path_; }
  /// The name to use in messages.
  const std::filesystem::path& final_path() const { return final_path_; }

  void commit();

 private:
  std::filesystem::path final_path_;
  std::filesystem::path path_;
};

}  // namespace frusta::core
