#pragma once

#include <cstdint>
#include <optional>

#include "geometry/box.h"
#include "geometry/view.h"
#include "scene/scene.h"

namespace frusta::scene {

/// How a client enters a scene.
struct Start {
  /// Its position, orientation, near and far, and tangents for a square picture.
  geometry::View view;
  double fov_y_degrees = placed_fov_y_degrees;
  double walk_m_per_s = 0;
  double floor_y_m = 0;
  /// The model whose place the client takes.
  std::optional<std::uint16_t> seat;
  /// The size of the client's figure against a person's, for avatar::Walker. Around a ring, people are tiny.
  double figure_scale = 1;
};

/// `place` is the lowest number that no present client holds. The seats come first, outer ones first, then the spawn
/// points, and then free places beside and behind those. In a scene with neither, place 0 is the camera at time 0.
Start start_of(const Scene& scene, const geometry::Box& bounds, std::uint32_t place);

}  // namespace frusta::scene
