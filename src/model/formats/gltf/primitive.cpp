#include "model/formats/gltf/primitive.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/formats/gltf/accessor.h"
#include "model/formats/gltf/draco.h"

namespace frusta::model::formats::gltf {
namespace {

enum class Mode : std::uint8_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

Mode read_mode(const Json& json) {
  const std::uint64_t code = json.whole(std::uint64_t(Mode::triangles));
  if (code > std::uint64_t(Mode::triangle_fan)) json.fail("{} is no primitive mode", code);
  return static_cast<Mode>(code);
}

Topology topology_of(Mode mode) {
  if (mode == Mode::points) return Topology::points;
  return mode < Mode::triangles ? Topology::lines : Topology::triangles;
}

std::vector<std::uint32_t> as_list(Mode mode, std::vector<std::uint32_t> path, Draft& draft) {
  if (mode == Mode::points || mode == Mode::lines || mode == Mode::triangles) return path;
  if (mode == Mode::line_loop && path.size() > 1) path.push_back(path.front());
  draft.geometry_bytes.spend(path.size(), 2 * sizeof(std::uint32_t));
  std::vector<std::uint32_t> list;
  if (topology_of(mode) == Topology::lines) {
    for (std::size_t i = 0; i + 1 < path.size(); ++i) list.insert(list.end(), {path[i], path[i + 1]});
  } else if (mode == Mode::triangle_strip) {
    for (std::size_t i = 0; i + 2 < path.size(); ++i)
      list.insert(list.end(), {path[i], path[i + 1 + i % 2], path[i + 2 - i % 2]});
  } else {
    for (std::size_t i = 0; i + 2 < path.size(); ++i) list.insert(list.end(), {path[i + 1], path[i + 2], path[0]});
  }
  return list;
}

/// The vertices that the indices span, from whose first they then count. Some exporters give all the primitives of a
/// mesh the same accessors, of which each uses a little.
Range narrow(std::vector<std::uint32_t>& indices, std::size_t vertex_count) {
  const auto [lowest, highest] = std::ranges::minmax(indices);
  if (highest >= vertex_count) return {0, vertex_count};  // finish() refuses it.
  if (lowest != 0) {
    for (std::uint32_t& index : indices) index -= lowest;
  }
  return {lowest, std::size_t{highest} - lowest + 1};
}

class PrimitiveReader {
 public:
  PrimitiveReader(const Json& json, Storage& storage, Draft& draft)
      : json_(json), compression_(json.extension("KHR_draco_mesh_compression")), storage_(storage), draft_(draft) {
    if (compression_) draco_ = decode_draco(storage.view(compression_["bufferView"]), draft);
  }

  Primitive read_all(const MaterialUse& material) {
    const Mode mode = compression_ ? Mode::triangles : read_mode(json_["mode"]);
    Primitive primitive{.topology = topology_of(mode), .material = material.index};
    const std::optional<Accessor> positions = attribute("POSITION");
    if (!positions) return primitive;
    check_limit(positions->count, max_vertices, "vertices in a primitive");
    primitive.indices = as_list(mode, path(positions->count), draft_);
    if (primitive.indices.empty()) return primitive;

    range_ = narrow(primitive.indices, positions->count);
    primitive.positions = values<glm::vec3>(positions);
    primitive.normals = values<glm::vec3>(attribute("NORMAL"));
    primitive.tangents = values<glm::vec4>(attribute("TANGENT"));
    primitive.colors = colors();
    for (std::size_t slot = 0; slot < primitive.uvs.size(); ++slot) {
      primitive.uvs[slot] = values<glm::vec2>(attribute(fmt::format("TEXCOORD_{}", material.uv_sets[slot])));
    }
    for (int set = 0; const auto joints = attribute(fmt::format("JOINTS_{}", set)); ++set) {
      const std::optional<Accessor> weights = attribute(fmt::format("WEIGHTS_{}", set));
      if (weights) primitive.influences.push_back(influences(*joints, *weights));
    }
    for (const Json& target : json_["targets"].elements()) {
      primitive.morph_targets.push_back(
          {displacements(target["POSITION"]), displacements(target["NORMAL"]), displacements(target["TANGENT"])});
    }
    return primitive;
  }

 private:
  std::optional<Accessor> attribute(std::string_view name) {
    const Json reference = json_["attributes"][name];
    if (!reference.is_index()) return std::nullopt;
    const Json id = compression_["attributes"][name];
    if (!id) return open_accessor(reference, storage_);

    const auto found = draco_.attributes.find(id.whole());
    if (found == draco_.attributes.end()) id.fail("the Draco data has no attribute {}", id.whole());
    const DracoAttribute& decoded = found->second;
    const Json json = reference.follow("accessors");
    return Accessor{.json = json,
                    .count = draco_.vertex_count,
                    .components = decoded.components,
                    .normalized = json["normalized"].flag(),
                    .elements = {decoded.bytes.data(), decoded.stride, decoded.type}};
  }

  /// The vertices in the order that they are drawn.
  std::vector<std::uint32_t> path(std::size_t vertex_count) {
    if (compression_) return std::move(draco_.indices);
    if (json_["indices"].is_index()) return read_indices(open_accessor(json_["indices"], storage_), draft_);
    draft_.geometry_bytes.spend(vertex_count, sizeof(std::uint32_t));
    std::vector<std::uint32_t> indices(vertex_count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  template <class Value>
  std::vector<Value> values(const std::optional<Accessor>& accessor) {
    return accessor ? read<Value>(*accessor, range_, draft_) : std::vector<Value>();
  }

  std::vector<glm::vec4> colors() {
    std::optional<Accessor> accessor = attribute("COLOR_0");
    if (!accessor) return {};
    accessor->normalized = true;  // Integers can mean nothing else here, and exporters forget to say so.
    return read(*accessor, range_, draft_, 3, glm::vec4(1));
  }

  std::vector<Influence> influences(Accessor joint_accessor, const Accessor& weight_accessor) {
    joint_accessor.normalized = false;
    const auto joints = read<glm::vec4>(joint_accessor, range_, draft_);
    const auto weights = read<glm::vec4>(weight_accessor, range_, draft_);
    // What is no joint's number becomes one that no skin has.
    const auto joint = [](float number) {
      return static_cast<std::uint16_t>(number >= 0 && number < max_joints ? number : max_joints);
    };
    std::vector<Influence> set(range_.count);
    for (std::size_t i = 0; i < set.size(); ++i) {
      set[i] = {{joint(joints[i].x), joint(joints[i].y), joint(joints[i].z), joint(joints[i].w)}, weights[i]};
    }
    return set;
  }

  std::vector<glm::vec3> displacements(const Json& reference) {
    if (!reference.is_index()) return {};
    return read<glm::vec3>(open_accessor(reference, storage_), range_, draft_);
  }

  Json json_;
  Json compression_;
  Storage& storage_;
  Draft& draft_;
  DracoMesh draco_;
  Range range_;
};

}  // namespace

Primitive read_primitive(const Json& json, const MaterialUse& material, Storage& storage, Draft& draft) {
  return PrimitiveReader(json, storage, draft).read_all(material);
}

}  // namespace frusta::model::formats::gltf
