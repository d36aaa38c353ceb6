#pragma once

#include <optional>

#include "model/formats/draft.h"

namespace frusta::model::formats::gltf {

/// KHR_materials_pbrSpecularGlossiness. Glossiness is the fourth component, of the factor and of the picture.
struct SpecularGlossiness {
  glm::vec4 diffuse{1};
  glm::vec4 specular_glossiness{1};
  std::optional<Texture> diffuse_texture;
  std::optional<Texture> specular_glossiness_texture;
};

/// Sets the base color, metalness and roughness that reflect as much light, diffusely and specularly. Adds pictures to
/// the draft where factors cannot express them.
void convert_to_metallic_roughness(const SpecularGlossiness& source, Material& material, Draft& draft);

}  // namespace frusta::model::formats::gltf
