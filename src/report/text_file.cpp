#include "report/text_file.h"

#include <cerrno>
#include <system_error>

namespace frusta::report {

TextFile::TextFile(const std::filesystem::path& path) : pending_(path), stream_(pending_.path(), std::ios::binary) {
  check();
}

void TextFile::commit() {
  write();
  stream_.close();
  check();
  pending_.commit();
}

void TextFile::write() {
  stream_.write(unwritten_.data(), static_cast<std::streamsize>(unwritten_.size()));
  check();
  unwritten_.clear();
}

void TextFile::check() const {
  if (stream_) return;
  const std::string cause = std::generic_category().message(errno);
  throw core::Error("{}: cannot write: {}", pending_.final_path().string(), cause);
}

}  // namespace frusta::report
