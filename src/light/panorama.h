#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cmath>
#include <numbers>
#include <vector>

#include "image/picture.h"
#include "light/settings.h"

namespace frusta::light {

/// Linear radiance by longitude and latitude. The top row is the zenith, the middle column +X, and +Z is to its right.
using Panorama = image::Picture<glm::vec3>;

/// A uniform environment is one pixel.
Panorama panorama_of(const Settings& settings);

/// Calls `visit(x, y, direction, steradians)` for every pixel of a panorama of that size.
template <class Visitor>
void for_each_direction(int width, int height, Visitor visit) {
  constexpr float pi = std::numbers::pi_v<float>;
  std::vector<glm::vec2> around(width);
  for (int x = 0; x < width; ++x) {
    const float longitude = ((x + 0.5F) / width - 0.5F) * 2 * pi;
    around[x] = {std::cos(longitude), std::sin(longitude)};
  }
  for (int y = 0; y < height; ++y) {
    const float from_zenith = (y + 0.5F) / height * pi;
    const float up = std::cos(from_zenith);
    const float radius = std::sin(from_zenith);
    const float steradians = radius * 2 * pi * pi / width / height;
    for (int x = 0; x < width; ++x) visit(x, y, glm::vec3(around[x].x * radius, up, around[x].y * radius), steradians);
  }
}

}  // namespace frusta::light
