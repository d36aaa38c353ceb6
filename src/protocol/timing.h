#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace frusta::protocol {

/// The server's part of a frame's way, from the arrival of its pose. Each leg starts where the last one ends, so it
/// includes the time that the frame queued for it.
enum class Leg : std::uint8_t {
  wait,     ///< For the frame rate, the client's window, or a free tick.
  draw,     ///< Until the last content role has packed its layer.
  merge,    ///< Until the layers are at the gateway.
  resolve,  ///< Until they are a picture.
  encode,   ///< Until that is coded and at the socket.
};
constexpr auto names(Leg) { return std::to_array<std::string_view>({"wait", "draw", "merge", "resolve", "encode"}); }

/// What a frame cost. It travels with the frame, so that a client can tell what holds a server back.
struct Timing {
  struct Spent {
    float ms = 0;
    /// The one that took longest.
    std::uint32_t rank = 0;
  };

  /// In the order of Leg.
  std::array<Spent, names(Leg{}).size()> legs;
  /// This frame's share of its tick's.
  std::uint32_t content_bytes = 0;
  std::uint32_t rectangle_bytes = 0;

  Spent& operator[](Leg leg) { return legs[static_cast<std::size_t>(leg)]; }
  const Spent& operator[](Leg leg) const { return legs[static_cast<std::size_t>(leg)]; }
};

}  // namespace frusta::protocol
