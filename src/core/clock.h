#pragma once

#include <chrono>

namespace frusta::core {

/// Seconds since 1970 on the system clock, which the nodes of a cluster share as well as NTP lets them.
inline double system_time_s() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Measures on the steady clock.
class Stopwatch {
 public:
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void restart() { start_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace frusta::core
