#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/model.h"
#include "model/posed_skin.h"

namespace frusta::model {

/// A model at one moment. The lists follow its nodes and its skins.
struct Pose {
  std::vector<glm::dmat4> model_from_node;
  std::vector<std::vector<float>> morph_weights;
  std::vector<PosedSkin> skins;
};

/// The animation loops, at negative times too. Without one, the model is at rest.
Pose pose_at(const Model& model, std::optional<std::uint32_t> animation, double time_s);

/// One moment of an animation, or the rest pose.
struct Moment {
  std::optional<std::uint32_t> animation;
  double time_s = 0;
};

/// Takes each node `share` of the way, from 0 to 1. Joints turn, so limbs keep their length.
Pose pose_between(const Model& model, const Moment& from, const Moment& to, double share);

}  // namespace frusta::model
