#pragma once

#include "model/model.h"

namespace frusta::model {

/// Numbers the vertices in the order of their first use, by the coarsest level first and the whole primitive last, and
/// sets each level's vertex count. Vertices that nothing uses are dropped; the triangles keep their order.
void order_vertices_by_use(Primitive& primitive);

}  // namespace frusta::model
