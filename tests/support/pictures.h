#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "image/picture.h"

namespace frusta::testing {

/// The picture whose pixels are `color_at(x, y)`.
image::Picture<image::Rgba> paint(int width, int height, auto color_at) {
  image::Picture<image::Rgba> picture(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) picture.at(x, y) = color_at(x, y);
  }
  return picture;
}

inline image::Picture<image::Rgba> flat_picture(int width, int height, image::Rgba color) {
  return paint(width, height, [color](int, int) { return color; });
}

inline image::Picture<image::Rgba> noise_picture(int width, int height, unsigned seed = 1) {
  std::mt19937 random(seed);
  return paint(width, height, [&](int, int) { return static_cast<image::Rgba>(random()); });
}

/// Like a frame: a sky's gradient, and 64 shaded balls with a fine texture that cover a third of it.
inline image::Picture<image::Rgba> frame_picture(int side, int shift = 0) {
  return paint(side, side, [&](int x, int y) {
    const double across = std::fmod(8.0 * (x + shift) / side, 1) * 3 - 1.5;
    const double down = std::fmod(8.0 * y / side, 1) * 3 - 1.5;
    const double height_squared = 1 - across * across - down * down;
    if (height_squared < 0) return image::rgba(110 + 70 * y / side, 150 + 40 * (x + y) / side, 235 - 30 * y / side);
    const double texture = 0.85 + 0.15 * std::sin(0.9 * (x + shift)) * std::sin(0.7 * y);
    const auto light = static_cast<unsigned>(255 * std::sqrt(height_squared) * texture);
    return image::rgba(light, light * (1 + 8 * x / side) / 9, light * (1 + 8 * y / side) / 9);
  });
}

/// The largest difference in any channel.
inline int color_distance(image::Rgba a, image::Rgba b) {
  int distance = 0;
  for (int index = 0; index < 4; ++index) {
    distance = std::max(distance, std::abs(static_cast<int>(image::channel(a, index) - image::channel(b, index))));
  }
  return distance;
}

}  // namespace frusta::testing
