// Morphing and linear blend skinning. The arithmetic is four lanes wide, which every processor has and computes alike.

#include "model/deform.h"

#include <bit>
#include <span>
#include <utility>

namespace frusta::model {
namespace {

/// One attribute on its way through skinning. `from` is the primitive's list or, after morphing, `to` itself.
struct Stream {
  const float* from = nullptr;
  std::size_t stride = 0;
  glm::vec4* to = nullptr;

  const float* operator[](std::size_t vertex) const { return from + vertex * stride; }
};

struct Streams {
  Stream positions, normals, tangents;
};

/// Most vertices follow one or two joints, and so do their neighbours, which makes the branches cheap.
[[gnu::always_inline]] inline Columns blend(const Columns* palette, const Influence& influence) {
  const auto term = [&](int slot) { return palette[influence.joints[slot]] * influence.weights[slot]; };
  const auto [first_two, last_two] = std::bit_cast<std::array<std::uint64_t, 2>>(influence.weights);
  if (last_two != 0) return (term(0) + term(1)) + (term(2) + term(3));
  return first_two >> 32 != 0 ? term(0) + term(1) : term(0);
}

/// Skins the streams that lead somewhere.
void skin_streams(const Primitive& primitive, std::span<const Columns> palette, Streams streams, std::size_t count) {
  const Columns* const matrices = palette.data();
  const Influence* const first_set = primitive.influences.front().data();
  const auto further_sets = std::span(primitive.influences).subspan(1);
  const auto [positions, normals, tangents] = streams;
  for (std::size_t i = 0; i < count; ++i) {
    Columns matrix = blend(matrices, first_set[i]);
    for (const std::vector<Influence>& set : further_sets) matrix = matrix + blend(matrices, set[i]);
    if (positions.to != nullptr) {
      positions.to[i] = std::bit_cast<glm::vec4>(matrix.point(positions[i]));
      positions.to[i].w = 1;
    }
    if (normals.to != nullptr) normals.to[i] = std::bit_cast<glm::vec4>(matrix.direction(normals[i]));
    if (tangents.to != nullptr) tangents.to[i] = std::bit_cast<glm::vec4>(matrix.direction(tangents[i]));
  }
}

void skin_part(const PosedSkin& skin, const Primitive& primitive, Streams streams, std::size_t count) {
  if (streams.normals.to == nullptr || skin.normal_palette.empty()) {
    skin_streams(primitive, skin.palette, streams, count);
    return;
  }
  skin_streams(primitive, skin.palette, {.positions = streams.positions, .tangents = streams.tangents}, count);
  skin_streams(primitive, skin.normal_palette, {.normals = streams.normals}, count);
}

/// Morphs the attributes of one part.
struct Morpher {
  std::span<const MorphTarget> targets;
  std::span<const float> weights;
  std::size_t count;
  /// Skinning writes `out` anyway, so an attribute that no target moves need not be copied there first.
  bool skinning_follows;

  template <class Vector>
  Stream operator()(const std::vector<Vector>& base, std::vector<glm::vec3> MorphTarget::* attribute,
                    core::Buffer<glm::vec4>& out) const {
    out.resize(base.empty() ? 0 : count);
    if (out.empty()) return {};

    bool copied = false;
    const auto copy_once = [&] {
      if (std::exchange(copied, true)) return;
      for (std::size_t i = 0; i < count; ++i) out[i] = glm::vec4(glm::vec3(base[i]), 1);
    };
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const std::vector<glm::vec3>& moves = targets[target].*attribute;
      if (weights[target] == 0 || moves.empty()) continue;
      copy_once();
      add_weighted(moves.data(), weights[target], out);
    }
    if (!skinning_follows) copy_once();
    return copied ? Stream{&out[0].x, 4, out.data()} : Stream{&base[0].x, Vector::length(), out.data()};
  }

  static void add_weighted(const glm::vec3* moves, float weight, std::span<glm::vec4> sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Lanes move{moves[i].x, moves[i].y, moves[i].z, 0};
      sums[i] = std::bit_cast<glm::vec4>(std::bit_cast<Lanes>(sums[i]) + move * weight);
    }
  }
};

const PosedSkin& skin_of(const Model& model, const Pose& pose, Part part) {
  return pose.skins[*model.nodes[part.node].skin];
}

}  // namespace

std::vector<Part> parts_of(const Model& model) {
  std::vector<Part> parts;
  for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
    for (const std::uint32_t primitive : model.nodes[node].primitives) parts.push_back({node, primitive});
  }
  return parts;
}

bool is_skinned(const Model& model, Part part) {
  return model.nodes[part.node].skin && !model.primitives[part.primitive].influences.empty();
}

bool is_deformed(const Model& model, Part part) {
  return is_skinned(model, part) || !model.primitives[part.primitive].morph_targets.empty();
}

glm::dmat4 model_from_part(const Model& model, const Pose& pose, Part part) {
  return is_skinned(model, part) ? skin_of(model, pose, part).model_from_part : pose.model_from_node[part.node];
}

void deform(const Model& model, const Pose& pose, Part part, std::uint32_t vertex_count, DeformedVertices& out) {
  const Primitive& primitive = model.primitives[part.primitive];
  const bool skinned = is_skinned(model, part);
  const Morpher morph{primitive.morph_targets, pose.morph_weights[part.node], vertex_count, skinned};
  const Streams streams{morph(primitive.positions, &MorphTarget::positions, out.positions),
                        morph(primitive.normals, &MorphTarget::normals, out.normals),
                        morph(primitive.tangents, &MorphTarget::tangents, out.tangents)};
  if (skinned) skin_part(skin_of(model, pose, part), primitive, streams, vertex_count);
}

double deform_scale(const Model& model, const Pose& pose, Part part) {
  return is_skinned(model, part) ? skin_of(model, pose, part).stretch : 1;
}

}  // namespace frusta::model
