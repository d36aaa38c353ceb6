#include "render/surface.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "layer/depth.h"

namespace frusta::render {
namespace {

using model::Material;

/// From this alpha on, a blended material is drawn as opaque: it needs no peel there, and hides what is behind it.
constexpr float solid_alpha = 254.5F / 255;

struct Map {
  const char* macro;
  std::optional<model::Texture> Material::* texture;
  ColorSpace space;
};

/// In the order of their texture units.
constexpr std::array<Map, Surface::map_count> maps{{
    {"BASE_COLOR_UV", &Material::base_color_texture, ColorSpace::srgb},
    {"METALLIC_ROUGHNESS_UV", &Material::metallic_roughness_texture, ColorSpace::linear},
    {"NORMAL_UV", &Material::normal_texture, ColorSpace::linear},
    {"OCCLUSION_UV", &Material::occlusion_texture, ColorSpace::linear},
    {"EMISSIVE_UV", &Material::emissive_texture, ColorSpace::srgb},
}};

std::string macro_if(bool condition, const char* name) { return condition ? fmt::format("#define {}\n", name) : ""; }

std::string uv_macro(int map, const model::Texture& texture) {
  const std::string uv = fmt::format("v_uv{}", texture.uv_set);
  const bool plain = texture.transform == glm::mat3x2(1);
  return fmt::format("#define {} {}\n", maps[map].macro, plain ? uv : fmt::format("transformed({}, {})", uv, map));
}

bool is_unlit(const model::Primitive& primitive, const Material& material) {
  return material.unlit || (primitive.normals.empty() && primitive.topology != model::Topology::triangles);
}

std::string material_macros(const model::Primitive& primitive, const Material& material) {
  const bool has_normals = !primitive.normals.empty();
  const bool has_faces = primitive.topology == model::Topology::triangles;
  return macro_if(has_normals, "NORMALS") + macro_if(!primitive.colors.empty(), "COLORS") +
         macro_if(has_normals && !primitive.tangents.empty() && material.normal_texture, "TANGENTS") +
         macro_if(is_unlit(primitive, material), "UNLIT") + macro_if(material.base_color != glm::vec4(1), "TINTED") +
         macro_if(material.double_sided && has_faces, "DOUBLE_SIDED") + macro_if(material.metallic > 0, "METAL") +
         macro_if(material.emissive != glm::vec3(0), "GLOWS");
}

}  // namespace

void Surface::bind(Pass pass) const {
  const SurfaceProgram& used = *program(pass);
  glUseProgram(used.program);
  glUniform4fv(used.factors, sizeof factors / sizeof(glm::vec4), &factors.base_color.x);
  glUniform1i(used.is_first_peel, pass == Pass::first_peel ? 1 : 0);
  glBindTextures(0, textures.size(), textures.data());
  glBindSamplers(0, samplers.size(), samplers.data());
  (double_sided ? glDisable : glEnable)(GL_CULL_FACE);
}

Surfaces::Surfaces(const light::Settings& light, int samples)
    : lighting_(light),
      programs_(lighting_.macros() + fmt::format("#define SAMPLES {}\n#define TIE_SHARE {}\n", samples,
                                                 layer::tie_share(layer::Encoding::float32_reversed))) {}

Surface Surfaces::make(const model::Model& model, const model::Primitive& primitive, const Material& material) {
  Surface surface{.double_sided = material.double_sided};
  std::string macros = material_macros(primitive, material);
  bool alpha_varies = std::ranges::any_of(primitive.colors, [](const glm::vec4& color) { return color.a < 1; });
  for (int i = 0; i < Surface::map_count; ++i) {
    const std::optional<model::Texture>& texture = material.*maps[i].texture;
    if (!texture) continue;
    const Textures::Uploaded& uploaded = textures_.texture(model.pictures[texture->picture], maps[i].space);
    surface.textures[i] = uploaded.texture;
    surface.samplers[i] = textures_.sampler(texture->sampler);
    surface.factors.uv_transforms[2 * i] = {texture->transform[0], texture->transform[1]};
    surface.factors.uv_transforms[2 * i + 1] = {texture->transform[2], 0, 0};
    macros += uv_macro(i, *texture);
    alpha_varies |= i == 0 && !uploaded.is_opaque;
  }

  const float roughness = std::clamp(material.roughness, 0.0F, 1.0F);
  if (!is_unlit(primitive, material)) {
    const Lighting::Gloss gloss =
        lighting_.gloss(material.metallic_roughness_texture ? std::nullopt : std::optional(roughness));
    surface.textures[gl::glossy_unit] = gloss.map;
    macros += gloss.macros;
  }

  const bool blends = material.alpha_mode == model::AlphaMode::blend;
  const float cutoff = blends ? solid_alpha : material.alpha_cutoff;
  surface.factors.base_color = glm::clamp(material.base_color, 0.0F, 1.0F);
  surface.factors.emissive_and_cutoff = {material.emissive, cutoff};
  surface.factors.metallic_roughness_normal_occlusion = {std::clamp(material.metallic, 0.0F, 1.0F), roughness,
                                                         material.normal_scale, material.occlusion_strength};

  const bool ignores_alpha = material.alpha_mode == model::AlphaMode::opaque;
  const bool ever_solid = ignores_alpha || material.base_color.a >= cutoff;
  const bool always_solid = ignores_alpha || (ever_solid && !alpha_varies);
  if (ever_solid) surface.opaque = &programs_.with(macros + macro_if(!always_solid, "CUT_OUT"));
  if (blends && !always_solid) surface.blended = &programs_.with(macros + "#define BLENDED\n");
  return surface;
}

}  // namespace frusta::render
