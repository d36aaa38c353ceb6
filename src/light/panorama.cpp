#include "light/panorama.h"

#include <glm/geometric.hpp>

#include "image/read.h"

namespace frusta::light {
namespace {

/// A clear day over a hazy plain, with a soft sun high to the right of a camera that looks along -Z.
glm::vec3 sky_radiance(const glm::vec3& direction) {
  constexpr glm::vec3 zenith(0.20F, 0.36F, 0.74F);
  constexpr glm::vec3 horizon(0.74F, 0.78F, 0.84F);
  constexpr glm::vec3 ground(0.27F, 0.25F, 0.23F);
  constexpr glm::vec3 sunlight(1.0F, 0.88F, 0.70F);
  constexpr glm::vec3 to_sun(0.48F, 0.64F, 0.60F);

  const float height = std::abs(direction.y);
  const float haze = direction.y > 0 ? 1 / (1 + 5 * height + 14 * height * height) : 1 / (1 + 14 * height);
  const float off_sun = 1 - glm::dot(direction, to_sun);
  const float sun = 75 * glm::smoothstep(0.008F, 0.002F, off_sun) + 0.5F / (1 + 40 * off_sun);
  return glm::mix(direction.y > 0 ? zenith : ground, horizon, haze) + sun * sunlight;
}

Panorama unscaled(BuiltInSky) {
  Panorama sky(512, 256);
  for_each_direction(sky.width, sky.height,
                     [&](int x, int y, const glm::vec3& direction, float) { sky.at(x, y) = sky_radiance(direction); });
  return sky;
}

Panorama unscaled(const std::filesystem::path& file) { return image::read_radiance(file); }

Panorama unscaled(const glm::vec3& radiance) {
  Panorama uniform(1, 1);
  uniform.at(0, 0) = radiance;
  return uniform;
}

}  // namespace

Panorama panorama_of(const Settings& settings) {
  // Brighter than any photographed sun, and small enough for sums and squares to stay finite.
  constexpr float max_radiance = 1e9F;
  Panorama panorama = std::visit([](const auto& source) { return unscaled(source); }, settings.environment);
  for (glm::vec3& pixel : panorama.pixels) pixel = glm::min(pixel * settings.intensity, max_radiance);
  return panorama;
}

}  // namespace frusta::light
