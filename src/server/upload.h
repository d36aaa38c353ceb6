#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "protocol/messages.h"
#include "server/allowance.h"

namespace frusta::server {

/// Puts together the files of one client. A file counts against the memory that all clients share from its first chunk
/// until end().
class Upload {
 public:
  struct Step {
    /// False also for the rest of a file that was refused.
    bool is_kept = false;
    std::string refusal;
    /// After its last chunk.
    std::optional<core::Bytes> file;
  };

  explicit Upload(std::size_t& free_bytes) : free_bytes_(free_bytes) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload() { end(); }

  /// Throws InputError for a chunk that is out of turn.
  Step add(const protocol::UploadChunk& chunk, double now_s);

  bool awaits_answer() const { return total_bytes_ > 0 && received_bytes_ == total_bytes_; }
  void end();

 private:
  /// Gives the reason to refuse the file, or nothing.
  std::string begin(std::size_t total_bytes, double now_s);

  std::size_t& free_bytes_;
  Allowance files_{protocol::max_uploads_per_minute / 60, protocol::max_uploads_per_minute};
  /// 0 between files.
  std::size_t total_bytes_ = 0;
  std::size_t received_bytes_ = 0;
  core::Bytes file_;
};

}  // namespace frusta::server
