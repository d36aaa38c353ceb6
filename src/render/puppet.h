#pragma once

#include <glm/mat4x4.hpp>

#include <cstdint>

#include "avatar/gait.h"

namespace frusta::render {

/// A source that a client moves, for one tick.
struct Puppet {
  std::uint16_t source = 0;
  bool is_shown = true;
  /// From where the source was placed to where it is.
  glm::dmat4 moved{1};
  avatar::Gait gait;
};

}  // namespace frusta::render
