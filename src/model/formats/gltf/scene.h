#pragma once

#include "model/formats/draft.h"
#include "model/formats/gltf/storage.h"

namespace frusta::model::formats::gltf {

/// Adds the document's nodes, skins and animations, and what its default scene draws. The nodes keep their indices.
void read_scene(const Json& root, Storage& storage, Draft& draft);

}  // namespace frusta::model::formats::gltf
