#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/bytes.h"

namespace frusta::image {

/// Four bytes in memory order: red, green and blue in sRGB, then straight alpha.
using Rgba = std::uint32_t;

constexpr Rgba rgba(std::uint32_t r, std::uint32_t g, std::uint32_t b, std::uint32_t a = 255) {
  return r | g << 8 | b << 16 | a << 24;
}

/// Channel 0 to 3: red, green, blue, alpha.
constexpr std::uint32_t channel(Rgba color, int index) { return color >> (8 * index) & 255; }

/// No picture, read or drawn, is wider or higher than this.
inline constexpr int max_side = 16384;

/// Rows from the top, without padding. New pixels have no value yet.
template <class Pixel>
struct Picture {
  int width = 0;
  int height = 0;
  core::Buffer<Pixel> pixels;

  Picture() = default;
  Picture(int width, int height) : width(width), height(height), pixels(static_cast<std::size_t>(width) * height) {}

  Pixel& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }

  std::span<Pixel> row(int y) { return {&at(0, y), static_cast<std::size_t>(width)}; }
  std::span<const Pixel> row(int y) const { return {&at(0, y), static_cast<std::size_t>(width)}; }

  bool operator==(const Picture&) const = default;
};

}  // namespace frusta::image
