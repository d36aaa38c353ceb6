#pragma once

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <utility>

#include "core/files.h"

namespace frusta::report {

/// Text that goes to disk as it comes. The file takes its name in commit(); until then, destruction removes it.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path);

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(unwritten_), format, std::forward<Args>(args)...);
    if (unwritten_.size() >= block_bytes) write();
  }

  void commit();

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  void write();
  void check() const;

  core::PendingFile pending_;
  std::ofstream stream_;
  fmt::memory_buffer unwritten_;
};

}  // namespace frusta::report
