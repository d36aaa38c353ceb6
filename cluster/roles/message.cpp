#include "roles/message.h"

#include <new>

#include "core/serial.h"

namespace frusta::roles {

core::Bytes to_wire(Message message) {
  core::Bytes bytes = std::move(message.payload);
  const std::uint64_t payload_size = bytes.size();
  core::append(bytes, message.from);
  core::append(bytes, message.to);
  core::serialize(bytes, message.head);
  core::append(bytes, payload_size);
  return bytes;
}

Message from_wire(core::Bytes bytes) {
  const core::ByteSpan all = bytes;
  const core::ByteSpan trailer = all.last(std::min(all.size(), sizeof(std::uint64_t)));
  const auto payload_size = core::ByteReader(trailer).read<std::uint64_t>();
  core::ByteReader reader(all.first(all.size() - trailer.size()));
  reader.take(payload_size);
  Message message{.from = reader.read<RoleId>(), .to = reader.read<RoleId>()};
  core::deserialize(reader, message.head);
  bytes.resize(payload_size);
  message.payload = std::move(bytes);
  return message;
}

core::Bytes payload_of(const image::Picture<image::Rgba>& picture) {
  core::Bytes payload;
  core::append_list(payload, picture.pixels);
  return payload;
}

image::Picture<image::Rgba> picture_of(core::ByteSpan payload, geometry::Size size) {
  image::Picture<image::Rgba> picture;
  if (payload.empty()) return picture;
  picture.width = size.width;
  picture.height = size.height;
  picture.pixels = core::ByteReader(payload).read_list<core::Buffer<image::Rgba>>();
  return picture;
}

Failure failure_of(const std::exception& error, std::string_view place) {
  if (dynamic_cast<const core::InputError*>(&error) != nullptr) return {2, error.what()};
  const char* cause = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
  return {1, fmt::format("{}{}{}", place, place.empty() ? "" : ": ", cause)};
}

}  // namespace frusta::roles
