#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/model.h"
#include "model/shapes/figure/atlas.h"

namespace frusta::model::figure {

/// A level ellipse. Without a radius it closes its tube.
struct Section {
  glm::vec3 centre{0};
  /// Along x and z.
  glm::vec2 radius{0};
  /// The surface has an edge here.
  bool crease = false;
};

/// A smooth surface through sections, from the top down. An end that is not closed must lie inside another tube.
struct Tube {
  std::vector<Section> sections;
  Chart chart;
  std::function<Influence(const glm::vec3& position)> influence;
  /// Optionally moves each point of the surface, given its angle from the front.
  std::function<glm::vec3(const glm::vec3& position, float angle)> sculpt;
  /// How much the ellipses bulge towards rectangles.
  float squareness = 0;
  /// How many times shorter than elsewhere the triangles' edges are.
  float detail = 1;
};

/// Covers the tubes with exactly so many triangles, which is at least six for each section. Some end must be open.
Primitive loft(const std::vector<Tube>& tubes, std::uint32_t triangles);

}  // namespace frusta::model::figure
