#pragma once

#include <algorithm>

namespace frusta::video {

/// A bucket of `burst_bits` that gains `frame_bits` with each frame, and that no frame may overdraw.
struct RateCap {
  double frame_bits = 0;
  double burst_bits = 0;
};

/// A larger burst would make key frames sharper, and the frames behind them later.
constexpr RateCap rate_cap(double bits_per_s, double fps) {
  constexpr double burst_s = 0.1;
  return {bits_per_s / fps, bits_per_s * std::max(burst_s, 1 / fps)};
}

}  // namespace frusta::video
