#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include "model/shapes.h"

namespace frusta::scene {

/// One model of a scene, before it is loaded.
struct Placement {
  std::variant<std::filesystem::path, model::Shape> source;
};

/// A short name for people: the file's, or the shape's.
std::string label_of(const Placement& placement);

}  // namespace frusta::scene
