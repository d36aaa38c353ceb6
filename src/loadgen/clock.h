#pragma once

#include <chrono>

#include "net/loop.h"

// A generator's times are seconds on the steady clock of its loop.
namespace frusta::loadgen {

inline double to_seconds(net::Clock::time_point time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

inline net::Clock::time_point to_time_point(double time_s) {
  return net::Clock::time_point(std::chrono::ceil<net::Clock::duration>(std::chrono::duration<double>(time_s)));
}

inline double now_s() { return to_seconds(net::Clock::now()); }

}  // namespace frusta::loadgen
