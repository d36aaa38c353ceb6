#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace frusta::loadgen {

/// A number from 0 to 1 for each client, 0 for the first. Those of any number of clients lie about evenly apart.
inline double spread(std::uint32_t client) { return std::fmod(client * std::numbers::phi, 1); }

}  // namespace frusta::loadgen
