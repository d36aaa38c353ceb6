#pragma once

#include "model/model.h"
#include "model/shapes/figure/looks.h"
#include "model/shapes/figure/skeleton.h"

namespace frusta::model::figure {

/// Two steps on the spot, as on a treadmill. `skin` gives each joint's node.
Animation walk(const Skeleton& skeleton, const Gait& gait, const Skin& skin);

/// Standing: the figure breathes, shifts its weight and looks around.
Animation idle(const Skeleton& skeleton, const Gait& gait, const Skin& skin);

}  // namespace frusta::model::figure
