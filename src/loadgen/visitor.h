#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "client/client.h"
#include "loadgen/journal.h"
#include "loadgen/saved_stream.h"
#include "loadgen/settings.h"

namespace frusta::loadgen {

struct Avatar {
  std::filesystem::path path;
  core::Bytes file;
};

/// One synthetic client: it moves on schedule, and keeps a journal. It lives on its loop's thread. If the server
/// refuses its hello or its avatar, an InputError passes through the loop.
class Visitor {
 public:
  /// What the pointers name is optional, and outlives the decoder's thread.
  struct Part {
    std::uint32_t number = 0;
    bool stalls = false;
    const Avatar* avatar = nullptr;
    SavedStream* stream = nullptr;
  };

  Visitor(net::Loop& loop, core::Pool& decoding, const client::Dial& dial, const Settings& settings, const Part& part);

  /// It has its first frame and its avatar, or never will.
  bool has_settled() const;
  /// The poses due until `time_s` are answered, or never will be.
  bool is_answered_until(double time_s) const;

  bool wants_to_upload() const;
  bool is_uploading() const { return upload_ == Upload::running && !has_failed(); }
  void upload();

  /// Counts it as unserved, unless it has settled.
  void end_joining();

  const Journal& journal() const { return journal_; }

 private:
  enum class Upload : std::uint8_t { wanted, running, done };

  bool is_welcome() const { return welcome_.has_value(); }
  bool has_failed() const { return !journal_.failure.empty(); }

  client::Handlers handlers();
  void start_moving(const protocol::Welcome& welcome);
  void end_upload(const protocol::UploadResult& result);
  void await_next_pose();
  void send_pose();
  void note(const client::Receipt& receipt);

  const Settings& settings_;
  Part part_;
  Journal journal_;
  std::optional<protocol::Welcome> welcome_;
  Upload upload_;
  double next_upload_s_ = 0;
  std::uint32_t first_pose_ = 0;
  std::uint32_t next_pose_ = 0;
  net::Timer timer_;
  client::Client client_;
};

}  // namespace frusta::loadgen
