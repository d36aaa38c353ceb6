#include "model/count.h"

namespace frusta::model {

std::uint64_t triangles_of(const Model& model) {
  std::uint64_t triangles = 0;
  for (const Node& node : model.nodes) {
    for (const std::uint32_t index : node.primitives) {
      const Primitive& primitive = model.primitives[index];
      if (primitive.topology == Topology::triangles) triangles += primitive.indices.size() / 3;
    }
  }
  return triangles;
}

}  // namespace frusta::model
