#include "scene/placement.h"

#include "core/names.h"

namespace frusta::scene {

std::string label_of(const Placement& placement) {
  if (const auto* file = std::get_if<std::filesystem::path>(&placement.source)) return file->filename();
  return std::string(core::name_of(std::get<model::Shape>(placement.source).kind));
}

}  // namespace frusta::scene
