#pragma once

#include <cstdint>
#include <span>

#include "model/model.h"

namespace frusta::model::formats {

/// Throws InputError unless every index is below `vertex_count`.
void check_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count);

/// Makes the listed vertices, in that order, the primitive's only ones. The indices are left to the caller.
void select_vertices(Primitive& primitive, std::span<const std::uint32_t> vertices);

/// Joins the vertices that are the same in every attribute. A primitive without indices is taken to use each in turn.
void weld(Primitive& primitive);

}  // namespace frusta::model::formats
