#pragma once

#include <algorithm>
#include <limits>

namespace frusta::server {

/// Allows something at a mean rate, in bursts of a given size.
class Allowance {
 public:
  Allowance(double per_s, double burst) : per_s_(per_s), burst_(burst) {}

  bool try_spend(double now_s) {
    left_ = std::min(left_ + (now_s - counted_s_) * per_s_, burst_);
    counted_s_ = now_s;
    if (left_ < 1) return false;
    --left_;
    return true;
  }

 private:
  double per_s_;
  double burst_;
  double left_ = 0;
  double counted_s_ = -std::numeric_limits<double>::infinity();
};

}  // namespace frusta::server
