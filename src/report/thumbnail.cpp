#include "report/thumbnail.h"

#include <glm/vec4.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "image/srgb.h"
#include "image/write.h"

namespace frusta::report {
namespace {

using image::channel;
using image::Rgba;

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

Rgba mean_of_square(const image::Picture<Rgba>& picture, int left, int top, int side) {
  static const std::array linear = image::linear_from_srgb_bytes();
  const int right = std::min(left + side, picture.width);
  const int bottom = std::min(top + side, picture.height);
  glm::vec4 sum(0);
  for (int y = top; y < bottom; ++y) {
    for (const Rgba color : picture.row(y).subspan(left, right - left)) {
      sum += glm::vec4(linear[channel(color, 0)], linear[channel(color, 1)], linear[channel(color, 2)], 1) *
             static_cast<float>(channel(color, 3));
    }
  }
  if (sum.a == 0) return 0;
  const auto mean = [&](int index) { return std::lrint(255 * image::srgb_from_linear(sum[index] / sum.a)); };
  return image::rgba(mean(0), mean(1), mean(2), std::lrint(sum.a / ((right - left) * (bottom - top))));
}

std::string base64(core::ByteSpan bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= bytes[at + i] << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

image::Picture<Rgba> shrink(const image::Picture<Rgba>& picture, int max_side) {
  const int factor = divide_up(std::max(picture.width, picture.height), max_side);
  if (factor <= 1) return picture;
  image::Picture<Rgba> small(divide_up(picture.width, factor), divide_up(picture.height, factor));
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) small.at(x, y) = mean_of_square(picture, x * factor, y * factor, factor);
  }
  return small;
}

std::string data_url(const image::Picture<Rgba>& picture) {
  const bool opaque = std::ranges::all_of(picture.pixels, [](Rgba color) { return channel(color, 3) == 255; });
  return opaque ? "data:image/jpeg;base64," + base64(image::encode_jpeg(picture, 92))
                : "data:image/png;base64," + base64(image::encode_png(picture, image::Alpha::keep));
}

}  // namespace frusta::report
