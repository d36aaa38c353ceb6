#pragma once

#include <cstddef>
#include <vector>

#include "model/model.h"
#include "model/pose.h"

namespace frusta::model {

/// A few poses that span what the model's animations do to it. In each, every node at once takes the rotation and the
/// translation, of all its keys, that are farthest from its rest and from the poses before. Scales stay at rest, and
/// morph weights at 0.
std::vector<Pose> extreme_poses(const Model& model, std::size_t count);

}  // namespace frusta::model
