#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <vector>

#include "image/picture.h"
#include "light/panorama.h"

namespace frusta::light {

/// A panorama, made ready for shading by the split sum of Karis (2013).
class Environment {
 public:
  explicit Environment(const Panorama& panorama);

  /// Whether light is the same from everywhere; it is then diffuse()[0], and there is no glossy map.
  bool is_uniform() const { return pyramid_.empty(); }

  /// The radiance of a white matte surface with the normal (x, y, z), by Ramamoorthi and Hanrahan (2001): the factors
  /// of 1, x, y, z, xy, yz, zx, yy and xx - zz.
  const std::array<glm::vec3, 9>& diffuse() const { return diffuse_; }

  /// The light around each mirror direction, as a surface of that roughness blurs it, in an octahedral map. The
  /// outermost texels lie on the square's edges, so that filtering shows no seam.
  image::Picture<glm::vec3> glossy(float roughness, int side) const;

 private:
  std::array<glm::vec3, 9> diffuse_{};
  /// Octahedral maps, each half as wide as the last.
  std::vector<image::Picture<glm::vec3>> pyramid_;
};

/// The unit vector at a point of the octahedral square.
glm::vec3 direction_from_octahedral(const glm::vec2& point);

}  // namespace frusta::light
