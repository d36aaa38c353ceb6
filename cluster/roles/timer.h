#pragma once

#include <cstdint>
#include <thread>

#include "core/clock.h"
#include "record/run.h"

namespace frusta::roles {

inline void delay(double ms) { std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(ms)); }

/// Times one stage of one tick.
class StageTimer {
 public:
  StageTimer(int rank, record::Stage stage) : rank_(rank), stage_(stage) {}

  record::Span finish(std::uint64_t bytes = 0) const {
    return {.rank = rank_, .stage = stage_, .begin_s = begin_s_, .wall_s = stopwatch_.elapsed_s(), .bytes = bytes};
  }

 private:
  std::uint32_t rank_;
  record::Stage stage_;
  double begin_s_ = core::system_time_s();
  core::Stopwatch stopwatch_;
};

}  // namespace frusta::roles
