#pragma once

#include <vector>

#include "model/model.h"
#include "model/pose.h"

namespace frusta::model {

/// Bounds a model in any pose, closely from every side, without touching its vertices.
class Hull {
 public:
  /// The model outlives the hull.
  explicit Hull(const Model& model);

  /// Points in the model's space whose convex hull holds every posed vertex.
  std::vector<glm::dvec3> points(const Pose& pose) const;
};

}  // namespace frusta::model
