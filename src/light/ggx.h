#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace frusta::light {

/// What a Torrance-Sparrow surface with GGX facets reflects of uniform light in one bounce: x if every facet were a
/// perfect mirror, and y the part of x that Schlick's Fresnel term adds at grazing angles.
glm::vec2 reflectance(float view_cosine, float roughness);

/// reflectance() as two bicubic polynomials, which cost a shader less than a table. With g = 1 - view_cosine, each is
/// dot((1, g, g^2, g^3), matrix * (1, roughness, roughness^2, roughness^3)).
struct ReflectanceFit {
  glm::mat4 mirror;
  glm::mat4 grazing;
};

ReflectanceFit fit_reflectance();

inline glm::vec4 powers_of(float value) { return {1, value, value * value, value * value * value}; }

}  // namespace frusta::light
