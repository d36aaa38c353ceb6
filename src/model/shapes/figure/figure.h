#pragma once

#include <cstdint>

#include "model/model.h"

namespace frusta::model::figure {

/// Every variant can be made of this many triangles.
inline constexpr std::uint32_t fewest_triangles = 1000;

/// A person of about 1.75 m who stands on the origin and faces +Z: one skinned and textured primitive of exactly so
/// many triangles, 59 joints, and the animations "walk", on the spot, and "idle".
Model make_figure(std::uint32_t triangles, std::uint32_t variant);

}  // namespace frusta::model::figure
