#include "loadgen/saved_stream.h"

#include <cerrno>
#include <fstream>

namespace frusta::loadgen {
namespace {

constexpr std::size_t write_bytes = 256 << 10;

}  // namespace

void SavedStream::add(core::ByteSpan frame) {
  core::append_bytes(unwritten_, frame.data(), frame.size());
  if (unwritten_.size() >= write_bytes) flush();
}

void SavedStream::commit() {
  if (!unwritten_.empty()) flush();
  if (error_) throw core::Error("{}: cannot write: {}", file_.final_path().string(), error_.message());
  if (has_begun_) file_.commit();
}

void SavedStream::flush() {
  std::ofstream out(file_.path(), std::ios::binary | (has_begun_ ? std::ios::app : std::ios::trunc));
  out << core::as_text(unwritten_);
  out.close();
  if (!out) error_.assign(errno, std::generic_category());
  has_begun_ = true;
  unwritten_.clear();
}

}  // namespace frusta::loadgen
