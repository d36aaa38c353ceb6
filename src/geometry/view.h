#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include <cstdint>

namespace frusta::geometry {

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

/// Where a frustum's sides cross the plane one metre ahead. `left` and `down` are negative if the axis is inside.
struct Tangents {
  double left = -1;
  double right = 1;
  double down = -1;
  double up = 1;

  bool operator==(const Tangents&) const = default;
};

/// One picture that someone wants. In its own space a view looks along -Z, with Y up; pixel rows run from the top.
struct View {
  std::uint32_t id = 0;
  glm::dvec3 position{0};
  glm::dquat orientation{1, 0, 0, 0};
  Tangents tangents;
  Size size;
  double near_m = 0.1;
  double far_m = 1000;
};

glm::dmat4 view_from_world(const View& view);

/// A symmetric frustum with square pixels.
Tangents tangents_of(double fov_y_degrees, Size size);

/// Turns -Z towards `target`, with the horizon level. Looking straight down, the top of the picture is towards -Z.
glm::dquat looking_at(const glm::dvec3& position, const glm::dvec3& target);

}  // namespace frusta::geometry
