#pragma once

#include <optional>

#include "geometry/box.h"
#include "geometry/view.h"

namespace frusta::scene {

/// A scene's [camera] table.
struct Camera {
  /// The picture size that the scene is meant for.
  std::optional<geometry::Size> size;
  /// Seconds for one turn around the target, about the vertical; a negative time turns the other way.
  std::optional<double> orbit_s;
};

/// How long the camera's path or orbit takes; 0 if it stands still.
double duration_s(const Camera& camera);

/// What the camera sees at a time. Whatever the scene left out is chosen so as to frame `bounds`.
geometry::View view_at(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s);

}  // namespace frusta::scene
