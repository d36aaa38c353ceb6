#pragma once

#include <assimp/scene.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/formats/draft.h"

/// From Assimp's scene to a draft.
namespace frusta::model::formats::assimp {

/// Adds the scene's nodes, meshes, skins and animations. Its root becomes node 0.
void convert_scene(const aiScene& scene, const std::filesystem::path& folder, Draft& draft);

/// Points, lines and triangles become a primitive each. Joints are numbered as the mesh's bones are; one more, after
/// them, holds the vertices that no bone moves.
std::vector<Primitive> convert_mesh(const aiMesh& mesh, Draft& draft);

using NodesByName = std::map<std::string_view, std::uint32_t>;

/// The draft has its nodes already.
Animation convert_animation(const aiAnimation& source, const NodesByName& nodes, Draft& draft);

/// Adds a scene's materials and pictures to a draft, each when it is first used.
class Materials {
 public:
  Materials(const aiScene& scene, std::filesystem::path folder, Draft& draft)
      : scene_(scene), folder_(std::move(folder)), draft_(draft) {}

  /// The mesh's material, as an index into the model's.
  std::uint32_t use(const aiMesh& mesh);

 private:
  Material convert(const aiMaterial& source);
  std::optional<Texture> texture(const aiMaterial& source, aiTextureType type);
  std::optional<std::uint32_t> picture(const aiString& name);

  const aiScene& scene_;
  std::filesystem::path folder_;
  Draft& draft_;
  /// By Assimp's index, and whether the mesh has vertex colors.
  std::map<std::pair<unsigned, bool>, std::uint32_t> materials_;
  std::map<std::string, std::optional<std::uint32_t>> pictures_;
};

inline std::string_view text(const aiString& string) { return {string.data, string.length}; }
inline glm::vec3 vector(const aiVector3D& v) { return {v.x, v.y, v.z}; }

}  // namespace frusta::model::formats::assimp
