#pragma once

#include <vector>

#include "model/clusters.h"
#include "model/deform.h"
#include "model/model.h"
#include "model/pose.h"

namespace frusta::model {

/// Bounds a model in any pose, closely from every side, without touching its vertices.
class Hull {
 public:
  /// The model outlives the hull.
  explicit Hull(const Model& model);

  /// Points in the model's space whose convex hull holds every posed vertex that is drawn, but for rounding. There
  /// are about a thousand at most, unless the model has hundreds of parts or joints.
  std::vector<glm::dvec3> points(const Pose& pose) const;

 private:
  const Model* model_;
  std::vector<Part> parts_;
  /// For each primitive.
  std::vector<std::vector<Cluster>> clusters_;
};

}  // namespace frusta::model
