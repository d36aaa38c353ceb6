#include "server/upload.h"

#include <utility>

namespace frusta::server {

Upload::Step Upload::add(const protocol::UploadChunk& chunk, double now_s) {
  if (total_bytes_ == 0) {
    if (chunk.offset != 0) return {};
    if (std::string refusal = begin(chunk.total_bytes, now_s); !refusal.empty()) return {.refusal = std::move(refusal)};
  }
  if (awaits_answer() || chunk.total_bytes != total_bytes_ || chunk.offset != received_bytes_) {
    throw core::InputError("an upload's chunks must come in order, and no other file before its result");
  }
  core::append_bytes(file_, chunk.data.data(), chunk.data.size());
  received_bytes_ = file_.size();
  if (!awaits_answer()) return {.is_kept = true};
  return {.is_kept = true, .file = std::exchange(file_, {})};
}

std::string Upload::begin(std::size_t total_bytes, double now_s) {
  if (total_bytes == 0) return "the file is empty";
  if (total_bytes > protocol::max_upload_bytes) {
    return fmt::format("the file is larger than {} MiB", protocol::max_upload_bytes >> 20);
  }
  if (total_bytes > free_bytes_) return "the server is busy with other uploads: try again in a moment";
  if (!files_.try_spend(now_s)) return fmt::format("at most {} uploads a minute", protocol::max_uploads_per_minute);
  file_.reserve(total_bytes);
  free_bytes_ -= total_bytes;
  total_bytes_ = total_bytes;
  return "";
}

void Upload::end() {
  free_bytes_ += std::exchange(total_bytes_, 0);
  received_bytes_ = 0;
  file_ = core::Bytes();
}

}  // namespace frusta::server
