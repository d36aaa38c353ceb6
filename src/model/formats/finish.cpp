#include "model/formats/finish.h"

#include <algorithm>
#include <utility>

namespace frusta::model::formats {
namespace {

using core::InputError;

void check_index(std::size_t index, std::size_t count, std::string_view what) {
  if (index >= count) throw InputError("{} {} is past the {} {}s", what, index, count, what);
}

template <class Number = float, class Value>
void check_finite_value(const Value& value, std::string_view what) {
  check_finite<Number>(std::span(&value, 1), what);
}

std::string label(std::string_view kind, std::size_t index, std::string_view name) {
  return name.empty() ? fmt::format("{} {}", kind, index) : fmt::format("{} {} ({})", kind, index, name);
}

/// Removes the elements that are not `used`. Returns the new index of each of the others.
template <class T>
std::vector<std::uint32_t> keep_used(std::vector<T>& list, const std::vector<bool>& used) {
  std::vector<T> kept;
  std::vector<std::uint32_t> new_index(list.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    new_index[i] = kept.size();
    if (used[i]) kept.push_back(std::move(list[i]));
  }
  list = std::move(kept);
  return new_index;
}

void finish_material(Material& material, std::size_t picture_count) {
  check_finite_value(material.base_color, "base color");
  check_finite_value(material.emissive, "emissive color");
  check_finite_value(std::array{material.metallic, material.roughness, material.normal_scale,
                                material.occlusion_strength, material.alpha_cutoff},
                     "factors");
  material.base_color = glm::max(material.base_color, 0.0F);
  material.emissive = glm::max(material.emissive, 0.0F);
  for (float* share : {&material.base_color.a, &material.metallic, &material.roughness, &material.occlusion_strength}) {
    *share = std::clamp(*share, 0.0F, 1.0F);
  }
  for (const auto* texture : textures_of(material)) {
    if (!*texture) continue;
    check_index((*texture)->picture, picture_count, "picture");
    check_index((*texture)->uv_set, 2, "texture coordinate set");
    check_finite_value((*texture)->transform, "texture transform");
  }
}

/// Gives the primitive each set of texture coordinates that its material reads.
void supply_uvs(Primitive& primitive, Draft& draft) {
  check_index(primitive.material, draft.model.materials.size(), "material");
  for (const auto* texture : textures_of(draft.model.materials[primitive.material])) {
    if (!*texture || !primitive.uvs.at((*texture)->uv_set).empty() || primitive.indices.empty()) continue;
    primitive.uvs.at((*texture)->uv_set).resize(primitive.positions.size(), glm::vec2(0));
    warn(draft, "a textured mesh lacks texture coordinates, and takes the color of its picture's corner");
  }
}

void finish_skin(const Skin& skin, std::size_t node_count) {
  if (skin.joints.empty()) throw InputError("has no joints");
  check_limit(skin.joints.size(), max_joints, "joints in a skin");
  if (skin.joint_from_mesh.size() != skin.joints.size()) {
    throw InputError("has {} joints and {} inverse bind matrices", skin.joints.size(), skin.joint_from_mesh.size());
  }
  for (const std::uint32_t joint : skin.joints) check_index(joint, node_count, "node");
  check_finite<double>(skin.joint_from_mesh, "inverse bind matrices");
}

std::uint16_t highest_joint(const Primitive& primitive) {
  glm::u16vec4 highest(0);
  for (const auto& set : primitive.influences) {
    for (const Influence& influence : set) highest = glm::max(highest, influence.joints);
  }
  return std::max({highest.x, highest.y, highest.z, highest.w});
}

void finish_node(Node& node, Draft& draft, std::span<const std::uint16_t> highest_joints) {
  const Model& model = draft.model;
  if (node.parent) check_index(*node.parent, model.nodes.size(), "node");
  if (node.skin) check_index(*node.skin, model.skins.size(), "skin");
  if (node.matrix) check_finite_value<double>(*node.matrix, "matrix");
  check_finite_value<double>(node.rest, "transform");
  check_finite(node.morph_weights, "morph weights");
  node.rest.rotation = glm::normalize(node.rest.rotation);  // Zero gives no rotation.

  for (const std::uint32_t index : node.primitives) {
    check_index(index, model.primitives.size(), "primitive");
    const std::size_t targets = model.primitives[index].morph_targets.size();
    if (node.morph_weights.size() < targets) node.morph_weights.resize(targets);
    if (node.skin && highest_joints[index] >= model.skins[*node.skin].joints.size()) {
      throw InputError("{}: joint {} is past the {} joints of skin {}", draft.primitive_labels[index],
                       highest_joints[index], model.skins[*node.skin].joints.size(), *node.skin);
    }
  }
  std::erase_if(node.primitives, [&](std::uint32_t index) { return model.primitives[index].indices.empty(); });
}

void normalize_rotations(Channel& channel) {
  const bool spline = channel.interpolation == Interpolation::cubic_spline;
  for (std::size_t i = spline ? 4 : 0; i < channel.values.size(); i += spline ? 12 : 4) {
    float* value = &channel.values[i];
    const glm::dquat unit = glm::normalize(glm::dquat(value[3], value[0], value[1], value[2]));
    std::ranges::copy(std::array{unit.x, unit.y, unit.z, unit.w}, value);
  }
}

void finish_channel(Channel& channel, Node& node) {
  check_finite(channel.times_s, "key times");
  check_finite(channel.values, "key values");
  if (!std::ranges::is_sorted(channel.times_s)) throw InputError("key times go backward");

  std::size_t width = channel.property == Property::rotation ? 4 : 3;
  if (channel.property == Property::morph_weights) width = node.morph_weights.size();
  if (channel.interpolation == Interpolation::cubic_spline) width *= 3;
  if (channel.values.size() != width * channel.times_s.size()) {
    throw InputError("{} keys need {} numbers, not {}", channel.times_s.size(), width * channel.times_s.size(),
                     channel.values.size());
  }
  if (channel.property == Property::rotation) normalize_rotations(channel);
  if (node.matrix) node.rest = transform_of(*std::exchange(node.matrix, std::nullopt));
}

void finish_animation(Animation& animation, std::vector<Node>& nodes) {
  std::erase_if(animation.channels, [&](const Channel& channel) {
    check_index(channel.node, nodes.size(), "node");
    return channel.times_s.empty() ||
           (channel.property == Property::morph_weights && nodes[channel.node].morph_weights.empty());
  });
  for (Channel& channel : animation.channels) {
    Node& node = nodes[channel.node];
    within(label("node", channel.node, node.name), [&] { finish_channel(channel, node); });
    animation.duration_s = std::max<double>(animation.duration_s, channel.times_s.back());
  }
}

/// The nodes' indices, in their own order except that a parent moves before its children.
std::vector<std::uint32_t> parents_first(const std::vector<Node>& nodes) {
  constexpr std::uint32_t unseen = 0;
  constexpr std::uint32_t on_path = UINT32_MAX;
  std::vector<std::uint32_t> depth(nodes.size(), unseen);
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> path;
  for (std::uint32_t start = 0; start < nodes.size(); ++start) {
    for (std::optional at = start; at && depth[*at] == unseen; at = nodes[*at].parent) {
      depth[*at] = on_path;
      path.push_back(*at);
    }
    for (; !path.empty(); path.pop_back()) {
      const std::optional parent = nodes[path.back()].parent;
      if (parent && depth[*parent] == on_path) {
        throw InputError("{} is its own ancestor: the nodes form a cycle", label("node", *parent, nodes[*parent].name));
      }
      depth[path.back()] = parent ? depth[*parent] + 1 : 1;
      check_limit(depth[path.back()], max_node_depth, "levels of nested nodes");
      order.push_back(path.back());
    }
  }
  return order;
}

void sort_nodes(Model& model, HumanBones& bones) {
  std::vector<Node> sorted;
  sorted.reserve(model.nodes.size());
  std::vector<std::uint32_t> new_index(model.nodes.size());
  for (const std::uint32_t index : parents_first(model.nodes)) {
    new_index[index] = sorted.size();
    Node& node = sorted.emplace_back(std::move(model.nodes[index]));
    if (node.parent) node.parent = new_index[*node.parent];
  }
  model.nodes = std::move(sorted);
  for (Skin& skin : model.skins) {
    for (std::uint32_t& joint : skin.joints) joint = new_index[joint];
  }
  for (Animation& animation : model.animations) {
    for (Channel& channel : animation.channels) channel.node = new_index[channel.node];
  }
  for (auto& [name, node] : bones) node = new_index[node];
}

void keep_drawn_primitives(Model& model) {
  Budget triangles(max_triangles, "triangles in the scene");
  std::vector<bool> used(model.primitives.size());
  for (const Node& node : model.nodes) {
    for (const std::uint32_t index : node.primitives) {
      const Primitive& primitive = model.primitives[index];
      triangles.spend(primitive.indices.size() / corner_count(primitive.topology));
      used[index] = true;
    }
  }
  const std::vector<std::uint32_t> new_index = keep_used(model.primitives, used);
  if (model.primitives.empty()) throw InputError("has nothing to draw");
  for (Node& node : model.nodes) {
    for (std::uint32_t& index : node.primitives) index = new_index[index];
  }
}

void keep_used_pictures(Model& model) {
  std::vector<bool> used(model.pictures.size());
  std::vector<std::uint32_t*> uses;
  for (Material& material : model.materials) {
    for (auto* texture : textures_of(material)) {
      if (!*texture) continue;
      used[(*texture)->picture] = true;
      uses.push_back(&(*texture)->picture);
    }
  }
  const std::vector<std::uint32_t> new_index = keep_used(model.pictures, used);
  for (std::uint32_t* use : uses) *use = new_index[*use];
}

}  // namespace

Transform transform_of(const glm::dmat4& matrix) {
  glm::dmat3 axes(matrix);
  glm::dvec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  if (glm::determinant(axes) < 0) scale.x = -scale.x;
  for (int i = 0; i < 3; ++i) axes[i] = scale[i] != 0 ? axes[i] / scale[i] : glm::dmat3(1)[i];
  return {.translation = matrix[3], .rotation = glm::normalize(glm::quat_cast(axes)), .scale = scale};
}

void finish(Draft& draft) {
  Model& model = draft.model;
  for (std::size_t i = 0; Material & material : model.materials) {
    within(label("material", i++, material.name), [&] { finish_material(material, model.pictures.size()); });
  }
  std::vector<std::uint16_t> highest_joints;
  for (std::size_t i = 0; Primitive & primitive : model.primitives) {
    within(draft.primitive_labels[i++], [&] {
      finish_primitive(primitive);
      supply_uvs(primitive, draft);
    });
    highest_joints.push_back(primitive.indices.empty() ? 0 : highest_joint(primitive));
  }
  for (std::size_t i = 0; const Skin& skin : model.skins) {
    within(label("skin", i++, ""), [&] { finish_skin(skin, model.nodes.size()); });
  }
  for (std::size_t i = 0; Node & node : model.nodes) {
    within(label("node", i++, node.name), [&] { finish_node(node, draft, highest_joints); });
  }
  for (std::size_t i = 0; Animation & animation : model.animations) {
    within(label("animation", i++, animation.name), [&] { finish_animation(animation, model.nodes); });
  }
  sort_nodes(model, draft.human_bones);
  keep_drawn_primitives(model);
  keep_used_pictures(model);
}

}  // namespace frusta::model::formats
