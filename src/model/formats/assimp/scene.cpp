#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <span>
#include <utility>

#include "model/formats/assimp/convert.h"

namespace frusta::model::formats::assimp {
namespace {

glm::dmat4 matrix(const aiMatrix4x4& by_rows) { return glm::transpose(glm::make_mat4(&by_rows.a1)); }

/// Adds the nodes without what they draw. Returns Assimp's node for each.
std::vector<const aiNode*> add_nodes(const aiNode& root, Draft& draft) {
  std::vector<const aiNode*> sources;
  std::vector<std::pair<const aiNode*, std::optional<std::uint32_t>>> waiting = {{&root, std::nullopt}};
  while (!waiting.empty()) {
    const auto [source, parent] = waiting.back();
    waiting.pop_back();
    const std::uint32_t index = add_node(
        draft, {.name = std::string(text(source->mName)), .parent = parent, .matrix = matrix(source->mTransformation)});
    sources.push_back(source);
    for (unsigned i = source->mNumChildren; i > 0; --i) waiting.emplace_back(source->mChildren[i - 1], index);
  }
  return sources;
}

Skin convert_skin(const aiMesh& mesh, std::uint32_t mesh_node, const NodesByName& nodes, Draft& draft) {
  draft.geometry_bytes.spend(mesh.mNumBones, sizeof(glm::dmat4));
  Skin skin;
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const auto found = nodes.find(text(bone->mName));
    if (found == nodes.end()) throw core::InputError("the bone {} has no node", text(bone->mName));
    skin.joints.push_back(found->second);
    skin.joint_from_mesh.push_back(matrix(bone->mOffsetMatrix));
  }
  skin.joints.push_back(mesh_node);
  skin.joint_from_mesh.emplace_back(1);
  return skin;
}

std::vector<std::uint32_t> add_mesh(const aiMesh& mesh, Materials& materials, Draft& draft) {
  const std::string label = fmt::format("mesh \"{}\"", text(mesh.mName));
  const std::uint32_t material = materials.use(mesh);
  std::vector<std::uint32_t> indices;
  for (Primitive& primitive : within(label, [&] { return convert_mesh(mesh, draft); })) {
    primitive.material = material;
    // Beside a texture, vertex colors are a rougher copy of it, or a mask for some engine's shader.
    if (draft.model.materials[material].base_color_texture) primitive.colors.clear();
    indices.push_back(add_primitive(draft, std::move(primitive), label));
  }
  return indices;
}

}  // namespace

void convert_scene(const aiScene& scene, const std::filesystem::path& folder, Draft& draft) {
  const std::vector<const aiNode*> sources = add_nodes(*scene.mRootNode, draft);
  NodesByName nodes;
  for (std::uint32_t i = 0; i < sources.size(); ++i) nodes.emplace(text(sources[i]->mName), i);

  // Each of Assimp's meshes has its own bones, so each is drawn by a node of its own, below the file's.
  Materials materials(scene, folder, draft);
  std::map<unsigned, std::vector<std::uint32_t>> primitives;
  for (std::uint32_t i = 0; i < sources.size(); ++i) {
    for (const unsigned mesh_index : std::span(sources[i]->mMeshes, sources[i]->mNumMeshes)) {
      const aiMesh& mesh = *scene.mMeshes[mesh_index];
      const auto [entry, is_new] = primitives.try_emplace(mesh_index);
      if (is_new) entry->second = add_mesh(mesh, materials, draft);
      Node node{.parent = i, .primitives = entry->second, .morph_weights = std::vector<float>(mesh.mNumAnimMeshes)};
      if (mesh.HasBones()) {
        node.skin = draft.model.skins.size();
        draft.model.skins.push_back(convert_skin(mesh, i, nodes, draft));
      }
      add_node(draft, std::move(node));
    }
  }
  for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations)) {
    draft.model.animations.push_back(convert_animation(*animation, nodes, draft));
  }
}

}  // namespace frusta::model::formats::assimp
