#pragma once

#include <optional>
#include <vector>

#include "geometry/box.h"
#include "geometry/view.h"

namespace frusta::scene {

/// The vertical field of view of a camera that the scene places, and of one that is placed automatically.
inline constexpr double placed_fov_y_degrees = 60;
inline constexpr double automatic_fov_y_degrees = 40;

/// Where a camera is, and what it looks at, at one time.
struct CameraKey {
  double time_s = 0;
  glm::dvec3 position{0};
  glm::dvec3 target{0};
  double fov_y_degrees = placed_fov_y_degrees;
};

/// A scene's [camera] table.
struct Camera {
  /// The picture size that the scene is meant for.
  std::optional<geometry::Size> size;
  /// Seconds for one turn around the target, about the vertical; a negative time turns the other way.
  std::optional<double> orbit_s;
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> target;
  std::optional<double> fov_y_degrees;
  std::optional<double> near_m;
  std::optional<double> far_m;
  /// With rising times. Unless it is empty, it stands in for the position, target, field of view and orbit.
  std::vector<CameraKey> path;
};

/// Gives nothing, or a single point, the size of one metre.
geometry::Box with_some_size(const geometry::Box& bounds);

/// How long the camera's path or orbit takes; 0 if it stands still.
double duration_s(const Camera& camera);

/// Where the camera is at a time, and what it sees. Whatever the scene left out is chosen so as to frame `bounds`.
CameraKey key_at(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s);
geometry::View view_at(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s);

}  // namespace frusta::scene
