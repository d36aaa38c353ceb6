#pragma once

#include "model/formats/gltf/materials.h"
#include "model/formats/gltf/storage.h"

namespace frusta::model::formats::gltf {

/// One element of a mesh's "primitives". Without positions it comes back empty.
Primitive read_primitive(const Json& json, const MaterialUse& material, Storage& storage, Draft& draft);

}  // namespace frusta::model::formats::gltf
