#include <algorithm>
#include <cmath>
#include <utility>

#include "model/formats/assimp/convert.h"
#include "model/formats/loose_files.h"

namespace frusta::model::formats::assimp {
namespace {

using Picture = image::Picture<image::Rgba>;

template <class Value>
Value property(const aiMaterial& source, const char* key, unsigned type, unsigned index, const Value& fallback) {
  Value value = fallback;
  return source.Get(key, type, index, value) == AI_SUCCESS ? value : fallback;
}

glm::vec4 linear(const aiColor3D& srgb) { return linear_color({srgb.r, srgb.g, srgb.b}); }

/// The roughness whose highlight is as wide as that of the Phong exponent (Walter et al. 2007).
float roughness_of(float shininess) { return std::pow(2 / (shininess + 2), 0.25F); }

Wrap wrap_of(int mode) {
  if (mode == aiTextureMapMode_Clamp) return Wrap::clamp;
  return mode == aiTextureMapMode_Mirror ? Wrap::mirror : Wrap::repeat;
}

bool has_alpha(const Picture& picture) {
  return std::ranges::any_of(picture.pixels, [](image::Rgba texel) { return image::channel(texel, 3) != 255; });
}

/// `color`, or white, with the alpha of `opacity`, or if that has none, with its gray as alpha.
Picture with_opacity(const Picture* color, const Picture& opacity) {
  const int channel = has_alpha(opacity) ? 3 : 0;
  Picture out(std::max(color != nullptr ? color->width : 1, opacity.width),
              std::max(color != nullptr ? color->height : 1, opacity.height));
  for (int y = 0; y < out.height; ++y) {
    for (int x = 0; x < out.width; ++x) {
      const auto texel = [&](const Picture& from) {
        return from.at(x * from.width / out.width, y * from.height / out.height);
      };
      constexpr image::Rgba white = image::rgba(255, 255, 255, 0);
      out.at(x, y) = (color != nullptr ? texel(*color) & white : white) |
                     image::rgba(0, 0, 0, image::channel(texel(opacity), channel));
    }
  }
  return out;
}

/// Hair and leaves are cut out, which draws faster; what is mostly half transparent is blended.
AlphaMode alpha_mode_of(const Picture& picture) {
  std::size_t partial = 0;
  std::size_t solid = 0;
  for (const image::Rgba texel : picture.pixels) {
    const std::uint32_t alpha = image::channel(texel, 3);
    partial += alpha > 15 && alpha < 240 ? 1 : 0;
    solid += alpha >= 240 ? 1 : 0;
  }
  if (solid == picture.pixels.size()) return AlphaMode::opaque;
  return partial > solid ? AlphaMode::blend : AlphaMode::mask;
}

void apply_opacity_texture(const Texture& opacity, Material& material, Draft& draft) {
  std::vector<Picture>& pictures = draft.model.pictures;
  std::optional<Texture>& color = material.base_color_texture;
  if (!color || color->picture != opacity.picture) {
    Picture joined = with_opacity(color ? &pictures[color->picture] : nullptr, pictures[opacity.picture]);
    if (!color) color = opacity;
    color->picture = add_picture(draft, std::move(joined));
  }
  material.alpha_mode = alpha_mode_of(pictures[color->picture]);
}

}  // namespace

std::uint32_t Materials::use(const aiMesh& mesh) {
  const auto [entry, is_new] = materials_.try_emplace({mesh.mMaterialIndex, mesh.HasVertexColors(0)});
  if (is_new) {
    const aiMaterial* source =
        mesh.mMaterialIndex < scene_.mNumMaterials ? scene_.mMaterials[mesh.mMaterialIndex] : nullptr;
    const bool is_default = source == nullptr || text(source->GetName()) == AI_DEFAULT_MATERIAL_NAME;
    Material material = is_default ? plain_material() : convert(*source);
    if (is_default && mesh.HasVertexColors(0)) material.base_color = glm::vec4(1);
    entry->second = draft_.model.materials.size();
    draft_.model.materials.push_back(std::move(material));
  }
  return entry->second;
}

Material Materials::convert(const aiMaterial& source) {
  Material material = plain_material();
  material.name = source.GetName().C_Str();
  const float shininess = property(source, AI_MATKEY_SHININESS, 0.0F);
  if (shininess > 0) material.roughness = roughness_of(shininess);
  material.normal_texture = texture(source, aiTextureType_NORMALS);

  // A texture replaces its color, which exporters leave at some gray or at black.
  material.base_color_texture = texture(source, aiTextureType_DIFFUSE);
  if (!material.base_color_texture) material.base_color_texture = texture(source, aiTextureType_BASE_COLOR);
  material.base_color =
      material.base_color_texture ? glm::vec4(1) : linear(property(source, AI_MATKEY_COLOR_DIFFUSE, aiColor3D(0.8F)));
  material.emissive_texture = texture(source, aiTextureType_EMISSIVE);
  material.emissive =
      material.emissive_texture ? glm::vec4(1) : linear(property(source, AI_MATKEY_COLOR_EMISSIVE, aiColor3D(0)));

  if (const auto opacity = texture(source, aiTextureType_OPACITY)) apply_opacity_texture(*opacity, material, draft_);
  // Exporters disagree on which end of the scale is opaque, and nobody means a surface that cannot be seen.
  const float opacity = property(source, AI_MATKEY_OPACITY, 1.0F);
  if (opacity > 0 && opacity < 1) {
    material.base_color.a = opacity;
    material.alpha_mode = AlphaMode::blend;
  }
  return material;
}

std::optional<Texture> Materials::texture(const aiMaterial& source, aiTextureType type) {
  aiString name;
  if (source.GetTexture(type, 0, &name) != AI_SUCCESS || name.length == 0) return std::nullopt;
  const std::optional<std::uint32_t> index = picture(name);
  if (!index) return std::nullopt;

  const aiUVTransform uv = property(source, AI_MATKEY_UVTRANSFORM(type, 0), aiUVTransform());
  const glm::vec2 scale(uv.mScaling.x, uv.mScaling.y);
  return Texture{.picture = *index,
                 .sampler = {.wrap_u = wrap_of(property(source, AI_MATKEY_MAPPINGMODE_U(type, 0), 0)),
                             .wrap_v = wrap_of(property(source, AI_MATKEY_MAPPINGMODE_V(type, 0), 0))},
                 .uv_set = property(source, AI_MATKEY_UVWSRC(type, 0), 0) == 1 ? 1 : 0,
                 // The file's v runs upward.
                 .transform = {scale.x, 0, 0, scale.y, uv.mTranslation.x, 1 - scale.y - uv.mTranslation.y}};
}

std::optional<std::uint32_t> Materials::picture(const aiString& name) {
  const auto [entry, is_new] = pictures_.try_emplace(name.C_Str());
  if (!is_new) return entry->second;
  const aiTexture* embedded = scene_.GetEmbeddedTexture(name.C_Str());
  // Without a height, it holds a picture file of mWidth bytes.
  if (embedded != nullptr && embedded->mHeight == 0) {
    entry->second = add_picture_or_warn(
        draft_, {reinterpret_cast<const std::uint8_t*>(embedded->pcData), embedded->mWidth}, text(name));
  } else {
    entry->second = add_loose_picture(draft_, folder_, text(name));
  }
  return entry->second;
}

}  // namespace frusta::model::formats::assimp
