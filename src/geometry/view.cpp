#include "geometry/view.h"

#include <glm/gtc/matrix_transform.hpp>

#include <cmath>

namespace frusta::geometry {

glm::dmat4 view_from_world(const View& view) {
  return glm::translate(glm::mat4_cast(glm::conjugate(view.orientation)), -view.position);
}

Tangents tangents_of(double fov_y_degrees, Size size) {
  const double up = std::tan(glm::radians(fov_y_degrees) / 2);
  const double right = up * size.width / size.height;
  return {.left = -right, .right = right, .down = -up, .up = up};
}

glm::dquat looking_at(const glm::dvec3& position, const glm::dvec3& target) {
  const glm::dvec3 ahead = glm::normalize(target - position);
  const bool vertical = std::hypot(ahead.x, ahead.z) < 1e-9;
  const glm::dvec3 right = vertical ? glm::dvec3(1, 0, 0) : glm::normalize(glm::dvec3(-ahead.z, 0, ahead.x));
  return glm::quat_cast(glm::dmat3(right, glm::cross(right, ahead), -ahead));
}

}  // namespace frusta::geometry
