#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <string_view>

#include "core/bytes.h"
#include "image/picture.h"

/// One decoder for each format. They throw InputError with the cause alone; the caller adds the name.
namespace frusta::image::formats {

Picture<Rgba> decode_png(core::ByteSpan data);
Picture<Rgba> decode_jpeg(core::ByteSpan data);
Picture<Rgba> decode_webp(core::ByteSpan data);
Picture<Rgba> decode_bmp_or_tga(core::ByteSpan data);
Picture<glm::vec3> decode_hdr(core::ByteSpan data);

inline constexpr const char* cut_short = "the data is cut short";

[[noreturn]] inline void refuse(std::string_view format, std::string_view cause) {
  throw core::InputError("cannot decode the {} picture: {}", format, cause);
}

inline void check_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > max_side || height > max_side) {
    throw core::InputError("the picture is {}x{}; each side must be from 1 to {}", width, height, max_side);
  }
}

}  // namespace frusta::image::formats
