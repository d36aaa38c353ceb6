#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "codec/codec.h"
#include "core/bytes.h"
#include "geometry/box.h"
#include "geometry/view.h"
#include "image/picture.h"
#include "plan/plan.h"
#include "record/run.h"

namespace frusta::roles {

using plan::RoleId;

/// Every role but the director, to the director: it has loaded what it needs.
struct Ready {
  geometry::Box bounds;
  std::string renderer;
  bool is_software = false;
  std::uint64_t triangles = 0;
  std::vector<std::string> warnings;

  static auto members(auto& self) {
    return std::tie(self.bounds, self.renderer, self.is_software, self.triangles, self.warnings);
  }
};

/// The director, to the gateways: all are ready.
struct Start {
  /// Of the whole scene at time 0.
  geometry::Box bounds;
};

struct TickId {
  RoleId gateway = 0;
  std::uint32_t number = 0;

  auto operator<=>(const TickId&) const = default;
};

/// A gateway, to every content role.
struct Tick {
  TickId id;
  double scene_time_s = 0;
  std::vector<geometry::View> views;

  static auto members(auto& self) { return std::tie(self.id, self.scene_time_s, self.views); }
};

/// A child's answer to a tick. The payload is its patches.
struct Layer {
  TickId tick;
  /// What the payload is wrapped with.
  codec::Codec codec = codec::Codec::raw;
  /// The work of this role and those below it. Their times are seconds since 1970 until the director records them.
  std::vector<record::Span> spans;

  static auto members(auto& self) { return std::tie(self.tick, self.codec, self.spans); }
};

/// A gateway, to itself and then to the director: a tick's pictures have left.
struct TickDone {
  std::uint32_t frames = 0;
  std::vector<record::Span> spans;

  static auto members(auto& self) { return std::tie(self.frames, self.spans); }
};

/// A gateway, to the director: its work is done. The payload is the pixels of a frame for the report.
struct Finished {
  geometry::Size frame_size;
};

/// The director, to every rank: send a last heartbeat.
struct RollCall {};

/// Every rank, to the director.
struct Heartbeat {
  int rank = 0;
  std::uint64_t peak_memory_bytes = 0;
  bool is_last = false;
};

/// Any rank, to the director and from there to the gateways: it has had a signal to stop.
struct Interrupted {};

/// Any rank, to the director.
struct Failure {
  int status = 1;
  std::string text;

  static auto members(auto& self) { return std::tie(self.status, self.text); }
};

/// The director, to every rank.
struct Stop {
  int status = 0;
};

using Head =
    std::variant<Ready, Start, Tick, Layer, TickDone, Finished, RollCall, Heartbeat, Interrupted, Failure, Stop>;

/// Stands for a rank itself, as sender or receiver.
inline constexpr RoleId no_role = ~RoleId{0};

struct Message {
  RoleId from = no_role;
  RoleId to = no_role;
  Head head;
  /// Bulk data, which is never copied.
  core::Bytes payload;
};

/// The payload stays where it is, and the rest goes behind it.
core::Bytes to_wire(Message message);
Message from_wire(core::Bytes bytes);

core::Bytes payload_of(const image::Picture<image::Rgba>& picture);
image::Picture<image::Rgba> picture_of(core::ByteSpan payload, geometry::Size size);

/// Status 2 for an InputError, whose text names its file. Any other gets `place` in front.
Failure failure_of(const std::exception& error, std::string_view place);

}  // namespace frusta::roles
