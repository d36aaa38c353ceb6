#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/model.h"

namespace frusta::avatar {

/// A model that is ready to be someone's avatar, but for its place.
struct Figure {
  model::Model model;
  /// Stands it on the origin, at human height, facing +Z.
  glm::dmat4 origin_from_model{1};
  /// How fast the ground passes under it while its walk plays.
  double walk_m_per_s = 1;
};

Figure built_in_figure(std::uint32_t variant);

std::optional<std::uint32_t> animation_named(const model::Model& model, std::string_view name);

}  // namespace frusta::avatar
