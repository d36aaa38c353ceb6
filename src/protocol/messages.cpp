#include "protocol/messages.h"

#include <algorithm>
#include <cmath>

#include "protocol/checks.h"
#include "protocol/text.h"

namespace frusta::protocol {
namespace {

enum class Type : std::uint32_t { pose = 1, ack, upload_chunk, frame };

// The binary messages as they lie on the wire.

struct WirePose {
  Type type = Type::pose;
  std::uint32_t number;
  std::array<double, 3> position;
  std::array<double, 4> orientation;
  double fov_y_degrees;
};
static_assert(sizeof(WirePose) == 72);

struct WireAck {
  Type type = Type::ack;
  std::uint32_t frame_number;
  float held_ms;
};
static_assert(sizeof(WireAck) == 12);

struct WireChunk {
  Type type = Type::upload_chunk;
  std::uint32_t total_bytes;
  std::uint32_t offset;
};
static_assert(sizeof(WireChunk) == 12);

struct WireFrame {
  static constexpr std::uint32_t key = 1;
  static constexpr std::uint32_t sharp = 2;

  Type type = Type::frame;
  std::uint32_t number;
  std::uint32_t pose_number;
  std::uint16_t width;
  std::uint16_t height;
  std::uint32_t flags;
  float allowed_bits_per_s;
  Timing timing;
  std::uint32_t data_bytes;
};
static_assert(sizeof(WireFrame) == 76, "A change to Timing changes the protocol");

template <core::Plain Wire>
Encoded binary(const Wire& wire, core::ByteSpan data = {}) {
  Encoded encoded{.bytes = core::Bytes(sizeof wire + data.size())};
  std::memcpy(encoded.bytes.data(), &wire, sizeof wire);
  std::ranges::copy(data, encoded.bytes.data() + sizeof wire);
  return encoded;
}

WireFrame header_of(const Frame& frame) {
  return {.number = frame.number,
          .pose_number = frame.pose_number,
          .width = static_cast<std::uint16_t>(frame.size.width),
          .height = static_cast<std::uint16_t>(frame.size.height),
          .flags = (frame.is_key ? WireFrame::key : 0) | (frame.is_sharp ? WireFrame::sharp : 0),
          .allowed_bits_per_s = frame.allowed_bits_per_s,
          .timing = frame.timing,
          .data_bytes = static_cast<std::uint32_t>(frame.data.size())};
}

Encoded write(const Pose& pose) {
  const auto& [p, q, fov_y_degrees] = pose.camera;
  return binary(WirePose{.number = pose.number,
                         .position = {p.x, p.y, p.z},
                         .orientation = {q.x, q.y, q.z, q.w},
                         .fov_y_degrees = fov_y_degrees});
}

Encoded write(const Ack& ack) { return binary(WireAck{.frame_number = ack.frame_number, .held_ms = ack.held_ms}); }

Encoded write(const UploadChunk& chunk) {
  return binary(WireChunk{.total_bytes = chunk.total_bytes, .offset = chunk.offset}, chunk.data);
}

Encoded write(const Frame& frame) { return binary(header_of(frame), frame.data); }

template <core::Plain Wire>
Wire read_start(core::ByteSpan bytes, std::string_view what) {
  if (bytes.size() < sizeof(Wire)) throw core::InputError("{} must have at least {} bytes", what, sizeof(Wire));
  return core::ByteReader(bytes).read<Wire>();
}

template <core::Plain Wire>
Wire read_whole(core::ByteSpan bytes, std::string_view what) {
  if (bytes.size() != sizeof(Wire)) throw core::InputError("{} must have {} bytes", what, sizeof(Wire));
  return core::ByteReader(bytes).read<Wire>();
}

Pose read_pose(core::ByteSpan bytes) {
  const auto [type, number, p, q, fov_y_degrees] = read_whole<WirePose>(bytes, "a pose");
  return {number, checked({{p[0], p[1], p[2]}, {q[3], q[0], q[1], q[2]}, fov_y_degrees})};
}

Ack read_ack(core::ByteSpan bytes) {
  const auto wire = read_whole<WireAck>(bytes, "an acknowledgement");
  if (!std::isfinite(wire.held_ms) || wire.held_ms < 0) {
    throw core::InputError("an acknowledgement's time must be a number, and not negative");
  }
  return {wire.frame_number, wire.held_ms};
}

UploadChunk read_chunk(core::ByteSpan bytes) {
  const auto wire = read_start<WireChunk>(bytes, "an upload chunk");
  const core::ByteSpan data = bytes.subspan(sizeof wire);
  if (wire.offset > wire.total_bytes ||
      data.size() != std::min<std::size_t>(wire.total_bytes - wire.offset, upload_chunk_bytes)) {
    throw core::InputError("an upload chunk must hold {} bytes of the file, or all the rest", upload_chunk_bytes);
  }
  return {wire.total_bytes, wire.offset, data};
}

Frame read_frame(core::ByteSpan bytes) {
  const auto wire = read_start<WireFrame>(bytes, "a frame");
  const core::ByteSpan rest = bytes.subspan(sizeof wire);
  if (rest.size() < wire.data_bytes) throw core::InputError("a frame ends before its data does");
  return {.number = wire.number,
          .pose_number = wire.pose_number,
          .size = checked_size(wire.width, wire.height),
          .is_key = (wire.flags & WireFrame::key) != 0,
          .is_sharp = (wire.flags & WireFrame::sharp) != 0,
          .allowed_bits_per_s = wire.allowed_bits_per_s,
          .timing = wire.timing,
          .data = rest.first(wire.data_bytes)};
}

}  // namespace

Encoded encode(const ClientMessage& message) {
  return std::visit([](const auto& content) { return write(content); }, message);
}

Encoded encode(const ServerMessage& message) {
  return std::visit([](const auto& content) { return write(content); }, message);
}

core::Bytes encode_frame_header(const Frame& frame) { return binary(header_of(frame)).bytes; }

ClientMessage decode_client_message(bool is_text, core::ByteSpan bytes) {
  if (is_text) return read_client_text(core::as_text(bytes));
  const auto type = read_start<Type>(bytes, "a binary message");
  if (type == Type::pose) return read_pose(bytes);
  if (type == Type::ack) return read_ack(bytes);
  if (type == Type::upload_chunk) return read_chunk(bytes);
  throw core::InputError("a client's binary message must be of type 1, 2 or 3");
}

ServerMessage decode_server_message(bool is_text, core::ByteSpan bytes) {
  if (is_text) return read_server_text(core::as_text(bytes));
  if (read_start<Type>(bytes, "a binary message") == Type::frame) return read_frame(bytes);
  throw core::InputError("a server's binary message must be of type 4");
}

}  // namespace frusta::protocol
