#pragma once

#include <glm/mat3x2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace frusta::model {

enum class Wrap : std::uint8_t { repeat, mirror, clamp };
enum class Filter : std::uint8_t { nearest, linear };

struct Sampler {
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  Filter magnify = Filter::linear;
  Filter minify = Filter::linear;
  /// Between mipmap levels; without one, there are no mipmaps.
  std::optional<Filter> mipmap = Filter::linear;
};

/// One use of a picture. (0, 0) is the picture's top left corner.
struct Texture {
  std::uint32_t picture = 0;
  Sampler sampler;
  /// 0 or 1.
  int uv_set = 0;
  /// Applied to (u, v, 1).
  glm::mat3x2 transform{1};
};

enum class AlphaMode : std::uint8_t { opaque, mask, blend };

/// glTF's metallic-roughness material. Colors are linear; each factor multiplies its texture.
struct Material {
  std::string name;
  glm::vec4 base_color{1};
  float metallic = 1;
  float roughness = 1;
  /// Includes the emissive strength.
  glm::vec3 emissive{0};
  float normal_scale = 1;
  float occlusion_strength = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  bool unlit = false;

  std::optional<Texture> base_color_texture;
  /// Roughness in green, metallic in blue.
  std::optional<Texture> metallic_roughness_texture;
  std::optional<Texture> normal_texture;
  /// In red.
  std::optional<Texture> occlusion_texture;
  std::optional<Texture> emissive_texture;
};

}  // namespace frusta::model
