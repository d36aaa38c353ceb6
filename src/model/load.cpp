#include "model/load.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/files.h"

namespace frusta::model {

bool is_model_file(const std::filesystem::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>({".gltf", ".glb", ".vrm", ".fbx", ".obj", ".ply", ".stl"});
  return std::ranges::count(extensions, core::lowercase_extension(path)) != 0;
}

}  // namespace frusta::model
