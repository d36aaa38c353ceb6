#pragma once

#include <cstdint>

#include "model/model.h"

namespace frusta::model {

/// As drawn: a primitive counts for each node that has it.
std::uint64_t triangles_of(const Model& model);

}  // namespace frusta::model
