#pragma once

#include <string_view>

#include "model/formats/limits.h"

namespace frusta::model::formats::assimp {

/// Refuses what Assimp would load in part, or overflow its stack on: a file that is cut, nested too deeply, or whose
/// nodes are not a tree. Counts what the file's arrays unpack to.
void check_fbx(std::string_view file, Budget& unpacked_bytes);

}  // namespace frusta::model::formats::assimp
