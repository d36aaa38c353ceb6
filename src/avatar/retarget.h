#pragma once

#include "avatar/figure.h"
#include "avatar/rig.h"

namespace frusta::avatar {

/// The built-in figure whose motion other people get.
inline constexpr std::uint32_t source_variant = 0;

/// Replaces the model's animations by the built-in figure's. The result stands upright and faces +Z, with its hips
/// above the origin, but keeps the model's units and height above the floor. Throws InputError if a limb has no length.
Figure retargeted(model::Model model, const Rig& rig);

}  // namespace frusta::avatar
