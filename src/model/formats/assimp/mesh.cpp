#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "model/formats/assimp/convert.h"
#include "model/formats/weld.h"

namespace frusta::model::formats::assimp {
namespace {

/// convert() of each of the mesh's vertices' values; empty if there are none.
template <class Source>
auto per_vertex(const aiMesh& mesh, const Source* source, Draft& draft, const auto& convert) {
  std::vector<decltype(convert(*source))> values;
  if (source == nullptr) return values;
  draft.geometry_bytes.spend(mesh.mNumVertices, sizeof(values[0]));
  values.reserve(mesh.mNumVertices);
  for (const Source& value : std::span(source, mesh.mNumVertices)) values.push_back(convert(value));
  return values;
}

std::vector<glm::vec3> displacements(const aiMesh& mesh, const aiVector3D* target, const std::vector<glm::vec3>& base,
                                     Draft& draft) {
  if (base.empty()) return {};
  std::vector<glm::vec3> values = per_vertex(mesh, target, draft, vector);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= base[i];
  return values;
}

std::vector<std::vector<Influence>> convert_influences(const aiMesh& mesh, Draft& draft) {
  std::vector<std::vector<Influence>> sets;
  if (!mesh.HasBones()) return sets;
  check_limit(mesh.mNumBones + 1, max_joints, "joints in a skin");
  std::vector<std::uint32_t> counts(mesh.mNumVertices);
  const auto add = [&](std::uint32_t vertex, std::uint16_t joint, float weight) {
    const std::uint32_t slot = counts[vertex]++;
    if (slot / 4 == sets.size()) {
      draft.geometry_bytes.spend(mesh.mNumVertices, sizeof(Influence));
      sets.emplace_back(mesh.mNumVertices);
    }
    sets[slot / 4][vertex].joints[slot % 4] = joint;
    sets[slot / 4][vertex].weights[slot % 4] = weight;
  };
  for (unsigned bone = 0; bone < mesh.mNumBones; ++bone) {
    for (const aiVertexWeight& weight : std::span(mesh.mBones[bone]->mWeights, mesh.mBones[bone]->mNumWeights)) {
      check_indices({&weight.mVertexId, 1}, mesh.mNumVertices);
      if (weight.mWeight != 0) add(weight.mVertexId, bone, weight.mWeight);
    }
  }
  for (std::uint32_t vertex = 0; vertex < mesh.mNumVertices; ++vertex) {
    if (counts[vertex] == 0) add(vertex, mesh.mNumBones, 1);
  }
  return sets;
}

Primitive convert_vertices(const aiMesh& mesh, Draft& draft) {
  Primitive primitive;
  primitive.positions = per_vertex(mesh, mesh.mVertices, draft, vector);
  primitive.normals = per_vertex(mesh, mesh.mNormals, draft, vector);
  primitive.colors =
      per_vertex(mesh, mesh.mColors[0], draft, [](const aiColor4D& c) { return linear_color({c.r, c.g, c.b}); });
  for (std::size_t set = 0; set < primitive.uvs.size(); ++set) {
    primitive.uvs[set] = per_vertex(mesh, mesh.mTextureCoords[set], draft,
                                    [](const aiVector3D& uv) { return glm::vec2(uv.x, 1 - uv.y); });
  }
  primitive.influences = convert_influences(mesh, draft);
  for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
    if (target->mNumVertices != mesh.mNumVertices)
      throw core::InputError("a morph target has other vertices than its mesh");
    primitive.morph_targets.push_back({.positions = displacements(mesh, target->mVertices, primitive.positions, draft),
                                       .normals = displacements(mesh, target->mNormals, primitive.normals, draft)});
  }
  return primitive;
}

/// By topology. A mesh without faces is a cloud of points.
std::array<std::vector<std::uint32_t>, 3> convert_faces(const aiMesh& mesh) {
  std::array<std::vector<std::uint32_t>, 3> lists;
  if (mesh.mNumFaces == 0) {
    lists[0].resize(mesh.mNumVertices);
    std::iota(lists[0].begin(), lists[0].end(), 0);
  }
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices == 0 || face.mNumIndices > lists.size()) continue;
    std::vector<std::uint32_t>& list = lists[face.mNumIndices - 1];
    list.insert(list.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  return lists;
}

}  // namespace

std::vector<Primitive> convert_mesh(const aiMesh& mesh, Draft& draft) {
  check_limit(mesh.mNumVertices, max_vertices, "vertices in a primitive");
  std::vector<Primitive> primitives;
  for (std::uint8_t topology = 0; std::vector<std::uint32_t> & indices : convert_faces(mesh)) {
    if (!indices.empty()) {
      Primitive& primitive = primitives.emplace_back(convert_vertices(mesh, draft));
      primitive.topology = static_cast<Topology>(topology);
      check_indices(indices, primitive.positions.size());
      primitive.indices = std::move(indices);
      weld(primitive);
    }
    ++topology;
  }
  return primitives;
}

}  // namespace frusta::model::formats::assimp
