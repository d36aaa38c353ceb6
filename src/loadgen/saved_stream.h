#pragma once

#include <filesystem>

#include "core/bytes.h"
#include "core/files.h"

namespace frusta::loadgen {

/// A client's video on its way to a file. It keeps no file open, as descriptors are what limits the number of clients.
class SavedStream {
 public:
  explicit SavedStream(const std::filesystem::path& path) : file_(path) {}

  /// A failure to write is kept for commit().
  void add(core::ByteSpan frame);
  /// A stream without frames leaves no file.
  void commit();

 private:
  void flush();

  core::PendingFile file_;
  core::Bytes unwritten_;
  bool has_begun_ = false;
  std::error_code error_;
};

}  // namespace frusta::loadgen
