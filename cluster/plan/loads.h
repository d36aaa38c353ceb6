#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "plan/plan.h"

namespace frusta::plan {

/// Where the sources are that come and go while a job runs, and how much each content role has to draw.
class Loads {
 public:
  /// What a content role starts with.
  void set(RoleId role, std::uint64_t load) { loads_[role] = load; }

  /// Returns the least loaded role, which now has the source.
  RoleId place(std::uint16_t source, std::uint64_t load) {
    const auto lightest = std::ranges::min_element(loads_, {}, [](const auto& entry) { return entry.second; });
    lightest->second += load;
    placed_[source] = {lightest->first, load};
    return lightest->first;
  }

  /// Returns the role that had it.
  RoleId remove(std::uint16_t source) {
    const auto [role, load] = placed_.at(source);
    placed_.erase(source);
    loads_[role] -= load;
    return role;
  }

 private:
  std::map<RoleId, std::uint64_t> loads_;
  std::map<std::uint16_t, std::pair<RoleId, std::uint64_t>> placed_;
};

}  // namespace frusta::plan
