#pragma once

#include <sys/resource.h>

#include <csignal>

namespace frusta::testing {

/// While this lives, a write that would make a file larger than `room_bytes` fails with "File too large".
class FullDisk {
 public:
  explicit FullDisk(rlim_t room_bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &limit_);
    const rlimit lowered{room_bytes, limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  FullDisk(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &limit_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit limit_{};
};

}  // namespace frusta::testing
