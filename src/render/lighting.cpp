#include "render/lighting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "light/ggx.h"

namespace frusta::render {
namespace {

constexpr float roughness_steps = 40;

gl::Texture radiance_texture(int width, int height) {
  auto texture = gl::Texture::create(GL_TEXTURE_2D);
  glTextureStorage2D(texture, 1, GL_RGB9_E5, width, height);
  glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  return texture;
}

void upload(GLuint texture, int x, const image::Picture<glm::vec3>& map) {
  glTextureSubImage2D(texture, 0, x, 0, map.width, map.height, GL_RGB, GL_FLOAT, map.pixels.data());
}

/// Several texels across the lobe. No look-up leaves the map, and a power of two that repeats is the quickest to
/// address.
int side_for(float roughness) {
  return std::bit_ceil(static_cast<unsigned>(std::clamp(6 / (roughness * roughness + 1e-6F), 32.0F, 256.0F)));
}

std::string constant(std::string_view name, std::string_view type, std::span<const float> values) {
  return fmt::format("#define {} {}({:e})\n", name, type, fmt::join(values, ", "));
}

}  // namespace

Lighting::Lighting(const light::Settings& settings)
    : tonemap_(settings.tonemap), environment_(light::panorama_of(settings)) {}

std::string Lighting::macros() const {
  const light::ReflectanceFit reflectance = light::fit_reflectance();
  std::string macros = constant("MIRROR_FIT", "mat4", {glm::value_ptr(reflectance.mirror), 16}) +
                       constant("GRAZING_FIT", "mat4", {glm::value_ptr(reflectance.grazing), 16});
  for (int i = 0; const glm::vec3& factor : environment_.diffuse()) {
    macros += constant(fmt::format("DIFFUSE_{}", i++), "vec3", {glm::value_ptr(factor), 3});
  }
  if (environment_.is_uniform()) macros += "#define UNIFORM_LIGHT\n";
  if (tonemap_ == light::Tonemap::neutral) macros += "#define TONEMAP_NEUTRAL\n";
  return macros;
}

Lighting::Gloss Lighting::gloss(std::optional<float> roughness) {
  if (!roughness) {
    gl::Texture& atlas = glossy_maps_[std::nullopt];
    if (atlas == 0 && !environment_.is_uniform()) atlas = glossy_atlas();
    return {.map = atlas};
  }
  const int step = static_cast<int>(std::lround(*roughness * roughness_steps));
  const float rounded = step / roughness_steps;
  const int side = side_for(rounded);
  gl::Texture& map = glossy_maps_[step];
  if (map == 0 && !environment_.is_uniform()) {
    map = radiance_texture(side, side);
    upload(map, 0, environment_.glossy(rounded, side));
  }
  return {fmt::format("#define ROUGHNESS {:e}\n#define MAP_SCALE {:e}\n", rounded, 0.5F * (side - 1) / side), map};
}

gl::Texture Lighting::glossy_atlas() const {
  image::Picture<glm::vec3> black(512, 256);  // Filtering at a level's edge touches its neighbours, if with no weight.
  std::ranges::fill(black.pixels, glm::vec3(0));
  gl::Texture atlas = radiance_texture(black.width, black.height);
  upload(atlas, 0, black);
  for (int level = 0; level <= 5; ++level) {
    upload(atlas, 512 - (512 >> level), environment_.glossy(level / 5.0F, std::max(256 >> level, 16)));
  }
  return atlas;
}

}  // namespace frusta::render
