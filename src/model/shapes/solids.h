#pragma once

#include <cstdint>

#include "model/model.h"

namespace frusta::model::shapes {

/// A cube of side 1 around the origin.
Model make_box();

/// A ball of diameter 1 around the origin, of about so many triangles.
Model make_sphere(std::uint32_t triangles);

/// A square of side 1 around the origin, facing +Z and seen from both sides.
Model make_plate();

/// 6 m along X, 3 m high and 4 m along Z, seen from inside. The origin is the middle of its floor.
Model make_room();

}  // namespace frusta::model::shapes
