#include "image/shrink.h"

#include <glm/vec4.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "image/srgb.h"

namespace frusta::image {
namespace {

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

Rgba mean_of_square(const Picture<Rgba>& picture, int left, int top, int side) {
  static const std::array linear = linear_from_srgb_bytes();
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
  const auto mean = [&](int index) { return std::lrint(255 * srgb_from_linear(sum[index] / sum.a)); };
  return rgba(mean(0), mean(1), mean(2), std::lrint(sum.a / ((right - left) * (bottom - top))));
}

}  // namespace

Picture<Rgba> shrink(const Picture<Rgba>& picture, int max_side) {
  const int factor = divide_up(std::max(picture.width, picture.height), max_side);
  if (factor <= 1) return picture;
  Picture<Rgba> small(divide_up(picture.width, factor), divide_up(picture.height, factor));
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) small.at(x, y) = mean_of_square(picture, x * factor, y * factor, factor);
  }
  return small;
}

}  // namespace frusta::image
