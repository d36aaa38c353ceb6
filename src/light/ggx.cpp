#include "light/ggx.h"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace frusta::light {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

/// Smith's height-correlated masking, over 4 (n.l) (n.v).
float visibility(float light_cosine, float view_cosine, float roughness) {
  const float alpha2 = std::pow(roughness, 4.0F);
  const auto term = [alpha2](float a, float b) { return a * std::sqrt(b * b * (1 - alpha2) + alpha2); };
  return 0.5F / (term(light_cosine, view_cosine) + term(view_cosine, light_cosine));
}

/// Normal `index` of `count`, spread evenly by the GGX density times the cosine, about +Z.
glm::vec3 microfacet_normal(int index, int count, float roughness) {
  const float share = (index + 0.5F) / count;
  const float turn = 2 * pi * std::fmod(index * std::numbers::phi, 1.0);
  const float alpha = roughness * roughness;
  const float slope = alpha * std::sqrt(share / (1 - share));
  return glm::normalize(glm::vec3(slope * std::cos(turn), slope * std::sin(turn), 1));
}

}  // namespace

glm::vec2 reflectance(float view_cosine, float roughness) {
  constexpr int samples = 512;
  const glm::vec3 view(std::sqrt(1 - view_cosine * view_cosine), 0, view_cosine);
  glm::vec2 sum(0);
  for (int i = 0; i < samples; ++i) {
    const glm::vec3 facet = microfacet_normal(i, samples, roughness);
    const float facet_cosine = glm::dot(view, facet);
    const float light_cosine = 2 * facet_cosine * facet.z - view.z;
    if (light_cosine <= 0) continue;
    const float weight = 4 * visibility(light_cosine, view_cosine, roughness) * light_cosine * facet_cosine / facet.z;
    sum += weight * glm::vec2(1, std::pow(1 - facet_cosine, 5.0F));
  }
  return sum / float{samples};
}

ReflectanceFit fit_reflectance() {
  // Interpolation at Chebyshev's nodes.
  const auto node = [](int i) { return 0.5F - 0.5F * std::cos((i + 0.5F) * pi / 4); };
  glm::mat4 powers;
  ReflectanceFit values{};
  for (int r = 0; r < 4; ++r) {
    powers[r] = powers_of(node(r));
    for (int g = 0; g < 4; ++g) {
      const glm::vec2 value = reflectance(1 - node(g), node(r));
      values.mirror[r][g] = value.x;
      values.grazing[r][g] = value.y;
    }
  }
  const glm::mat4 inverse = glm::inverse(powers);
  return {glm::transpose(inverse) * values.mirror * inverse, glm::transpose(inverse) * values.grazing * inverse};
}

}  // namespace frusta::light
