#include "loadgen/samples.h"

#include <algorithm>

namespace frusta::loadgen {

void add(std::vector<StageTime>& totals, const StageTime& time) {
  const auto same = std::ranges::find_if(
      totals, [&](const StageTime& total) { return total.stage == time.stage && total.rank == time.rank; });
  if (same == totals.end()) {
    totals.push_back(time);
  } else {
    same->total_ms += time.total_ms;
  }
}

}  // namespace frusta::loadgen
