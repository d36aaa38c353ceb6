#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <limits>
#include <span>

namespace frusta::geometry {

/// An axis-aligned box, empty until something is added.
struct Box {
  glm::dvec3 min{std::numeric_limits<double>::infinity()};
  glm::dvec3 max{-std::numeric_limits<double>::infinity()};

  bool empty() const { return min.x > max.x; }
  glm::dvec3 centre() const { return (min + max) / 2.0; }
  glm::dvec3 size() const { return max - min; }

  /// Bits 0, 1 and 2 of `index` choose the high side in x, y and z.
  glm::dvec3 corner(int index) const {
    return {(index & 1) != 0 ? max.x : min.x, (index & 2) != 0 ? max.y : min.y, (index & 4) != 0 ? max.z : min.z};
  }

  void add(const Box& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
  void add(const glm::dvec3& point) { add(Box{point, point}); }
};

inline Box box_around(std::span<const glm::dvec3> points) {
  Box box;
  for (const glm::dvec3& point : points) box.add(point);
  return box;
}

}  // namespace frusta::geometry
