#pragma once

#include "model/model.h"

namespace frusta::model {

/// Fills the levels of every triangle primitive, and reorders its vertices so that each level uses a prefix of them.
void add_levels(Model& model);

}  // namespace frusta::model
