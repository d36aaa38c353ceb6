#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace frusta::avatar {

/// Where a figure is and what its legs do. It is plain, and travels with every tick.
struct Gait {
  glm::dvec3 feet{0};
  /// About the vertical; at 0 it faces +Z.
  double heading_rad = 0;
  /// The walk's time, which follows the distance walked, so that the feet do not slide.
  double walk_s = 0;
  /// 0 is idle, and 1 is walking.
  double walk_share = 0;
};

/// Turns a client's poses into its figure's gait.
class Walker {
 public:
  Walker(const glm::dvec3& eye, const glm::dquat& orientation, double floor_y_m, double now_s);

  void follow(const glm::dvec3& eye, const glm::dquat& orientation, double now_s);
  /// It comes to rest soon after the last step.
  Gait gait(double now_s) const;
};

}  // namespace frusta::avatar
