#include "model/formats/gltf/specular_glossiness.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "image/srgb.h"

namespace frusta::model::formats::gltf {
namespace {

using Picture = image::Picture<image::Rgba>;

/// Of a dielectric, head on.
constexpr float reflectance = 0.04F;

struct Surface {
  glm::vec4 base_color;
  float metallic;
  float roughness;
};

float peak(glm::vec3 color) { return std::max({color.r, color.g, color.b}); }

/// With metalness m and base color c, diffuse is (1 - reflectance)(1 - m) c and specular is reflectance (1 - m) + m c.
/// Eliminating c from the two leaves a quadratic in m; their sum then gives c.
Surface equivalent(glm::vec4 diffuse_alpha, glm::vec4 specular_glossiness) {
  const glm::vec3 specular(specular_glossiness);
  const glm::vec3 diffuse = glm::vec3(diffuse_alpha) * (1 - peak(specular)) / (1 - reflectance);
  const float b = peak(diffuse) + peak(specular) - 2 * reflectance;
  const float c = reflectance - peak(specular);
  const float metallic = c >= 0 ? 0 : std::min((std::sqrt(b * b - 4 * reflectance * c) - b) / (2 * reflectance), 1.0F);
  const glm::vec3 base_color = diffuse + glm::max(specular - reflectance * (1 - metallic), 0.0F);
  return {{glm::min(base_color, 1.0F), diffuse_alpha.a}, metallic, 1 - specular_glossiness.a};
}

/// Converts between texels and linear colors by table.
class Texels {
 public:
  Texels() {
    for (std::size_t i = 0; i < linear_.size(); ++i) linear_[i] = image::linear_from_srgb(i / 255.0F);
    for (std::size_t i = 0; i < srgb_.size(); ++i) srgb_[i] = byte(image::srgb_from_linear(i / float{steps}));
  }

  static std::uint32_t byte(float share) { return std::lrint(share * 255); }

  /// The texel at (x, y) when the picture is stretched over `frame`. Without a picture, white.
  glm::vec4 sample(const Picture* picture, int x, int y, const Picture& frame) const {
    if (picture == nullptr) return glm::vec4(1);
    const image::Rgba texel = picture->at(x * picture->width / frame.width, y * picture->height / frame.height);
    return {linear_[image::channel(texel, 0)], linear_[image::channel(texel, 1)], linear_[image::channel(texel, 2)],
            image::channel(texel, 3) / 255.0F};
  }

  image::Rgba encode(glm::vec4 color) const {
    const glm::ivec3 step(glm::vec3(color) * float{steps} + 0.5F);
    return image::rgba(srgb_[step.r], srgb_[step.g], srgb_[step.b], byte(color.a));
  }

 private:
  static constexpr int steps = 4095;
  std::array<float, 256> linear_{};
  std::array<std::uint8_t, steps + 1> srgb_{};
};

/// The two textures are taken to lie on the surface alike.
void bake(const SpecularGlossiness& source, Material& material, Draft& draft) {
  std::vector<Picture>& pictures = draft.model.pictures;
  const auto picture_of = [&](const std::optional<Texture>& texture) {
    return texture ? &pictures[texture->picture] : nullptr;
  };
  const Picture* diffuse = picture_of(source.diffuse_texture);
  const Picture* specular = picture_of(source.specular_glossiness_texture);
  const Texture& frame_texture = source.diffuse_texture ? *source.diffuse_texture : *source.specular_glossiness_texture;
  const Picture& frame = pictures[frame_texture.picture];

  draft.picture_bytes.spend(frame.pixels.size(), 2 * sizeof(image::Rgba));
  Picture base_color(frame.width, frame.height);
  Picture metallic_roughness(frame.width, frame.height);
  const Texels texels;
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      const Surface surface = equivalent(source.diffuse * texels.sample(diffuse, x, y, frame),
                                         source.specular_glossiness * texels.sample(specular, x, y, frame));
      base_color.at(x, y) = texels.encode(surface.base_color);
      metallic_roughness.at(x, y) = image::rgba(0, Texels::byte(surface.roughness), Texels::byte(surface.metallic));
    }
  }
  material.base_color_texture = material.metallic_roughness_texture = frame_texture;
  material.base_color_texture->picture = pictures.size();
  pictures.push_back(std::move(base_color));
  material.metallic_roughness_texture->picture = pictures.size();
  pictures.push_back(std::move(metallic_roughness));
}

}  // namespace

void convert_to_metallic_roughness(const SpecularGlossiness& source, Material& material, Draft& draft) {
  SpecularGlossiness clamped = source;
  clamped.diffuse = glm::clamp(source.diffuse, 0.0F, 1.0F);
  clamped.specular_glossiness = glm::clamp(source.specular_glossiness, 0.0F, 1.0F);
  const Surface surface = equivalent(clamped.diffuse, clamped.specular_glossiness);
  if (source.specular_glossiness_texture || (source.diffuse_texture && surface.metallic > 0.05F)) {
    bake(clamped, material, draft);
    return;
  }
  material.base_color = surface.base_color;
  material.base_color_texture = source.diffuse_texture;
  material.metallic = surface.metallic;
  material.roughness = surface.roughness;
}

}  // namespace frusta::model::formats::gltf
