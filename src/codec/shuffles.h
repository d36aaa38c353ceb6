#pragma once

#include <array>
#include <cstdint>

namespace frusta::codec {

/// For one choice of up to 8 lanes: where each lane comes from when the chosen ones move to the front, and back.
struct alignas(16) Shuffle {
  std::array<std::uint8_t, 8> compress;
  std::array<std::uint8_t, 8> expand;
};

inline constexpr auto shuffles = [] {
  std::array<Shuffle, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    std::uint8_t rank = 0;
    for (std::uint8_t lane = 0; lane < 8; ++lane) {
      if ((bits >> lane & 1) == 0) continue;
      table[bits].compress[rank] = lane;
      table[bits].expand[lane] = rank++;
    }
  }
  return table;
}();

}  // namespace frusta::codec
