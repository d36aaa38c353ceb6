#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "light/settings.h"
#include "scene/camera.h"
#include "scene/placement.h"

namespace frusta::scene {

inline constexpr std::size_t max_models = 65535;

struct Scene {
  Camera camera;
  light::Settings light;
  /// Not empty. Globs and grids are expanded, in the file's order.
  std::vector<Placement> models;
};

/// Reads a scene file, or makes a scene of one model file. Checks that the files which it names exist, and opens none.
/// Throws an InputError that names the file, line and key.
Scene read_scene(const std::filesystem::path& path);

}  // namespace frusta::scene
