#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/model.h"

namespace frusta::model {

/// Whether the name ends as a file that load() reads does, in any letter case.
bool is_model_file(const std::filesystem::path& path);

/// Reads glTF, GLB, VRM, FBX, OBJ, PLY or STL. Throws an InputError that names the file and the cause. What the user
/// should know of a model that loads all the same is added to `warnings`, each naming the file.
Model load(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace frusta::model
