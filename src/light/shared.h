#pragma once

#include <glm/glm.hpp>

namespace frusta::light {

/// The shaders' own functions. As members they are inline without saying so, which GLSL cannot.
struct Shared {
  using vec2 = glm::vec2;
  using vec3 = glm::vec3;
  static float abs(float value) { return glm::abs(value); }
  static float min(float a, float b) { return glm::min(a, b); }
  static float max(float a, float b) { return glm::max(a, b); }

#include "light/shared.glsl"
};

}  // namespace frusta::light
