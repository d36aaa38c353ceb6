#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/bytes.h"
#include "model/formats/gltf/accessor.h"

namespace frusta::model::formats::gltf {

struct DracoAttribute {
  /// An element for every vertex, without gaps.
  core::Bytes bytes;
  std::size_t stride = 0;
  std::size_t components = 0;
  ComponentType type = ComponentType::f32;
};

struct DracoMesh {
  std::vector<std::uint32_t> indices;
  std::size_t vertex_count = 0;
  /// By the identifiers that the extension's JSON uses.
  std::map<std::uint64_t, DracoAttribute> attributes;
};

DracoMesh decode_draco(core::ByteSpan stream, Draft& draft);

}  // namespace frusta::model::formats::gltf
