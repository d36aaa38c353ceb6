#pragma once

#include "avatar/figure.h"
#include "model/load.h"

namespace frusta::avatar {

/// Makes an avatar of any model: gives it "idle" and "walk" as far as it can, drops what it never shows, scales its
/// textures down, and stands it on the origin at human height. Throws InputError if it is over a limit on counts.
Figure adapted(model::Character character);

}  // namespace frusta::avatar
