#include "avatar/limits.h"

#include <algorithm>

#include "model/deform.h"
#include "model/formats/limits.h"
#include "model/pose.h"

namespace frusta::avatar {
namespace {

using core::InputError;
using model::formats::Budget;
using model::formats::check_limit;

constexpr int moments_per_animation = 16;

void check_drawn(const model::Model& model) {
  Budget parts(max_parts, "drawn primitives");
  Budget triangles(max_triangles, "triangles");
  Budget joint_uses(max_joint_uses, "joints, counted for each skinned primitive");
  Budget vertex_moves(max_vertex_moves, "vertices, counted for each morph target and set of joints");
  Budget posed_joints(max_joint_uses, "joints, counted for each skin");
  for (const model::Skin& skin : model.skins) posed_joints.spend(skin.joints.size());
  for (const model::Node& node : model.nodes) {
    check_limit(node.morph_weights.size(), max_morph_targets, "morph targets");
    parts.spend(node.primitives.size());
    if (node.skin) joint_uses.spend(node.primitives.size(), model.skins[*node.skin].joints.size());
    for (const std::uint32_t index : node.primitives) {
      const model::Primitive& primitive = model.primitives[index];
      if (primitive.topology != model::Topology::triangles) throw InputError("has points or lines");
      triangles.spend(primitive.indices.size() / 3);
      vertex_moves.spend(primitive.positions.size(), primitive.morph_targets.size() + primitive.influences.size());
    }
  }
}

std::vector<glm::dvec3> placed_vertices(const Figure& figure, const model::Pose& pose, model::Part part) {
  const std::vector<glm::vec3>& positions = figure.model.primitives[part.primitive].positions;
  const glm::dmat4 origin_from_part = figure.origin_from_model * model::model_from_part(figure.model, pose, part);
  const bool is_deformed = model::is_deformed(figure.model, part);
  model::DeformedVertices deformed;
  if (is_deformed) model::deform(figure.model, pose, part, positions.size(), deformed);
  std::vector<glm::dvec3> placed(positions.size());
  for (std::size_t i = 0; i < placed.size(); ++i) {
    placed[i] = origin_from_part * glm::dvec4(is_deformed ? deformed.positions[i] : glm::vec4(positions[i], 1));
  }
  return placed;
}

bool is_blended(const model::Model& model, model::Part part) {
  return model.materials[model.primitives[part.primitive].material].alpha_mode == model::AlphaMode::blend;
}

void check_pose(const Figure& figure, const model::Pose& pose) {
  const auto is_near = [](const glm::dvec3& point) {
    return glm::all(glm::lessThanEqual(glm::abs(point), glm::dvec3(max_reach_m)));
  };
  double area_m2 = 0;
  for (const model::Part part : model::parts_of(figure.model)) {
    const std::vector<glm::dvec3> placed = placed_vertices(figure, pose, part);
    if (!std::ranges::all_of(placed, is_near)) {
      throw InputError("reaches more than {} m from its feet as it moves", max_reach_m);
    }
    const std::vector<std::uint32_t>& indices = figure.model.primitives[part.primitive].indices;
    const double weight = is_blended(figure.model, part) ? blended_area_weight : 1;
    for (std::size_t i = 0; i < indices.size(); i += 3) {
      const glm::dvec3& corner = placed[indices[i]];
      area_m2 += weight * glm::length(glm::cross(placed[indices[i + 1]] - corner, placed[indices[i + 2]] - corner)) / 2;
    }
  }
  if (area_m2 > max_area_m2) throw InputError("is over the limit of {} square metres of surface", max_area_m2);
}

}  // namespace

void limit_blending(model::Model& model) {
  std::uint64_t triangles = 0;
  for (const model::Part part : model::parts_of(model)) {
    if (is_blended(model, part)) triangles += model.primitives[part.primitive].indices.size() / 3;
  }
  if (triangles <= max_blended_triangles) return;
  for (model::Material& material : model.materials) {
    if (material.alpha_mode != model::AlphaMode::blend) continue;
    material.alpha_mode = model::AlphaMode::mask;
    material.alpha_cutoff = std::max(material.base_color.a / 2, 0.01F);
  }
}

void check_counts(const model::Model& model) {
  check_limit(model.nodes.size(), max_nodes, "nodes");
  check_limit(model.materials.size(), max_materials, "materials");
  check_limit(model.animations.size(), 2, "animations");
  check_drawn(model);
  Budget channels(max_channels, "animation channels");
  Budget key_values(max_key_values, "numbers in animations");
  for (const model::Animation& animation : model.animations) {
    channels.spend(animation.channels.size());
    for (const model::Channel& channel : animation.channels) key_values.spend(channel.values.size());
  }
}

void check_textures(const model::Model& model) {
  Budget pixels(max_texture_pixels, "pixels in textures");
  for (const auto& picture : model.pictures) {
    check_limit(std::max(picture.width, picture.height), max_texture_side, "pixels along a texture");
    pixels.spend(picture.pixels.size());
  }
}

void check_size(const Figure& figure) {
  const model::Model& model = figure.model;
  if (!animation_named(model, "idle")) check_pose(figure, model::pose_at(model, std::nullopt, 0));
  for (std::uint32_t i = 0; i < model.animations.size(); ++i) {
    for (int moment = 0; moment < moments_per_animation; ++moment) {
      check_pose(figure, model::pose_at(model, i, model.animations[i].duration_s * moment / moments_per_animation));
    }
  }
}

}  // namespace frusta::avatar
