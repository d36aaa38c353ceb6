#pragma once

#include "model/model.h"

namespace frusta::model {

/// Fills the levels of every triangle primitive, and reorders its vertices so that each level uses a prefix of them.
/// Each has about a third of the triangles of the last. Seams stay, and so do borders if the model has several parts.
/// A level's error is measured at rest, under the morph targets, and at the extremes of the model's animations.
void add_levels(Model& model);

}  // namespace frusta::model
