#pragma once

#include <cstdint>
#include <span>

#include "model/model.h"

namespace frusta::model::formats {

/// Throws InputError unless every index is below `vertex_count`.
void check_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count);

/// Joins the vertices that are the same in every attribute. A primitive without indices is taken to use each in turn.
void weld(Primitive& primitive);

}  // namespace frusta::model::formats
