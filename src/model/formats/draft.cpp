#include "model/formats/draft.h"

#include <algorithm>
#include <utility>

#include "core/files.h"
#include "image/srgb.h"

namespace frusta::model::formats {

std::uint32_t add_primitive(Draft& draft, Primitive primitive, std::string label) {
  draft.model.primitives.push_back(std::move(primitive));
  draft.primitive_labels.push_back(std::move(label));
  return draft.model.primitives.size() - 1;
}

std::uint32_t add_node(Draft& draft, Node node) {
  check_limit(draft.model.nodes.size() + 1, max_nodes, "nodes");
  draft.parts.spend(node.primitives.size());
  draft.geometry_bytes.spend(node.morph_weights.size(), sizeof(float));
  draft.model.nodes.push_back(std::move(node));
  return draft.model.nodes.size() - 1;
}

std::uint32_t add_picture(Draft& draft, image::Picture<image::Rgba> picture) {
  draft.picture_bytes.spend(picture.pixels.size(), sizeof(image::Rgba));
  draft.model.pictures.push_back(std::move(picture));
  return draft.model.pictures.size() - 1;
}

void add_lone_primitive(Draft& draft, Primitive primitive, std::string label) {
  Material material = plain_material();
  if (!primitive.colors.empty()) material.base_color = glm::vec4(1);
  primitive.material = draft.model.materials.size();
  draft.model.materials.push_back(material);
  add_node(draft, {.primitives = {add_primitive(draft, std::move(primitive), std::move(label))}});
}

void warn(Draft& draft, std::string text) {
  constexpr std::size_t max_warnings = 20;
  if (draft.warnings.size() < max_warnings && std::ranges::count(draft.warnings, text) == 0) {
    draft.warnings.push_back(std::move(text));
  }
}

core::Bytes read_named_file(Draft& draft, const std::filesystem::path& path) {
  std::error_code error;  // read_file() reports it.
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error) draft.file_bytes.spend(size);
  return core::read_file(path, max_file_bytes);
}

Material plain_material() {
  return {.base_color = {0.6F, 0.6F, 0.6F, 1}, .metallic = 0, .roughness = 0.6F, .double_sided = true};
}

glm::vec4 linear_color(glm::vec3 srgb) {
  return {image::linear_from_srgb(srgb.r), image::linear_from_srgb(srgb.g), image::linear_from_srgb(srgb.b), 1};
}

}  // namespace frusta::model::formats
