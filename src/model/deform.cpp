// Morphing and linear blend skinning. The arithmetic is four lanes wide, which every processor has and computes alike.

#include "model/deform.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

namespace frusta::model {
namespace {

using Lanes = float __attribute__((vector_size(16)));

/// The columns of an affine matrix.
struct alignas(64) Columns {
  Lanes x, y, z, translation;

  Lanes direction(const float* v) const { return x * v[0] + y * v[1] + z * v[2]; }
  Lanes point(const float* v) const { return (x * v[0] + y * v[1]) + (z * v[2] + translation); }

  Columns operator*(float weight) const { return {x * weight, y * weight, z * weight, translation * weight}; }
  Columns operator+(const Columns& other) const {
    return {x + other.x, y + other.y, z + other.z, translation + other.translation};
  }
};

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

/// A skinned part's space lies at its first joint, so that floats suffice however far the skeleton has travelled.
glm::dmat4 model_from_skinned(const Skin& skin, const Pose& pose, std::span<const glm::dmat4> joints) {
  const std::size_t mirrored =
      std::ranges::count_if(joints, [](const glm::dmat4& joint) { return glm::determinant(glm::dmat3(joint)) < 0; });
  glm::dmat4 matrix(1);
  if (2 * mirrored > joints.size()) matrix[0][0] = -1;
  matrix[3] = pose.model_from_node[skin.joints.front()][3];
  return matrix;
}

double squared_norm(const glm::dmat3& m) { return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]); }

/// At least the square of the largest singular value (Gershgorin); equal to it for a rotation after any scale.
double squared_stretch(const glm::dmat3& matrix) {
  const glm::dmat3 gram = glm::transpose(matrix) * matrix;
  const glm::dvec3 sums = glm::abs(gram[0]) + glm::abs(gram[1]) + glm::abs(gram[2]);
  return std::max({sums.x, sums.y, sums.z});
}

bool keeps_angles(const glm::dmat4& joint) {
  const glm::dmat3 matrix(joint);
  return 3 * squared_stretch(matrix) <= 1.001 * squared_norm(matrix);
}

/// The inverse transpose, by cofactors so that a flattened joint has one too, and as large as the joint itself.
glm::dmat4 normal_matrix(const glm::dmat4& joint) {
  const glm::dmat3 m(joint);
  const glm::dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
  if (squared_norm(cofactors) == 0) return joint;
  const double scale = std::sqrt(squared_norm(m) / squared_norm(cofactors));
  return {cofactors * (glm::determinant(m) < 0 ? -scale : scale)};
}

std::vector<Columns> palette_of(std::span<const glm::dmat4> joints) {
  std::vector<Columns> palette;
  palette.reserve(joints.size());
  for (const glm::dmat4& joint : joints) palette.push_back(std::bit_cast<Columns>(glm::mat4(joint)));
  return palette;
}

/// Most vertices follow one or two joints, and so do their neighbours, which makes the branches cheap.
[[gnu::always_inline]] inline Columns blend(const Columns* palette, const Influence& influence) {
  const auto term = [&](int slot) { return palette[influence.joints[slot]] * influence.weights[slot]; };
  const auto [first_two, last_two] = std::bit_cast<std::array<std::uint64_t, 2>>(influence.weights);
  if (last_two != 0) return (term(0) + term(1)) + (term(2) + term(3));
  return first_two >> 32 != 0 ? term(0) + term(1) : term(0);
}

/// Skins the streams that lead somewhere.
void skin_streams(const Primitive& primitive, std::span<const glm::dmat4> joints, Streams streams, std::size_t count) {
  const std::vector<Columns> palette = palette_of(joints);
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

void skin_part(const Skin& skin, const Pose& pose, const Primitive& primitive, Streams streams, std::size_t count) {
  std::vector<glm::dmat4> joints = joint_matrices(skin, pose);
  const glm::dmat4 part_from_model = glm::inverse(model_from_skinned(skin, pose, joints));
  for (glm::dmat4& joint : joints) joint = part_from_model * joint;

  if (streams.normals.to == nullptr || std::ranges::all_of(joints, keeps_angles)) {
    skin_streams(primitive, joints, streams, count);
    return;
  }
  skin_streams(primitive, joints, {.positions = streams.positions, .tangents = streams.tangents}, count);
  std::ranges::transform(joints, joints.begin(), normal_matrix);
  skin_streams(primitive, joints, {.normals = streams.normals}, count);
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

const Skin& skin_of(const Model& model, Part part) { return model.skins[*model.nodes[part.node].skin]; }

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
  if (!is_skinned(model, part)) return pose.model_from_node[part.node];
  const Skin& skin = skin_of(model, part);
  return model_from_skinned(skin, pose, joint_matrices(skin, pose));
}

void deform(const Model& model, const Pose& pose, Part part, std::uint32_t vertex_count, DeformedVertices& out) {
  const Primitive& primitive = model.primitives[part.primitive];
  const bool skinned = is_skinned(model, part);
  const Morpher morph{primitive.morph_targets, pose.morph_weights[part.node], vertex_count, skinned};
  const Streams streams{morph(primitive.positions, &MorphTarget::positions, out.positions),
                        morph(primitive.normals, &MorphTarget::normals, out.normals),
                        morph(primitive.tangents, &MorphTarget::tangents, out.tangents)};
  if (skinned) skin_part(skin_of(model, part), pose, primitive, streams, vertex_count);
}

double deform_scale(const Model& model, const Pose& pose, Part part) {
  if (!is_skinned(model, part)) return 1;
  double most = 0;
  for (const glm::dmat4& joint : joint_matrices(skin_of(model, part), pose)) {
    most = std::max(most, squared_stretch(glm::dmat3(joint)));
  }
  return std::sqrt(most);
}

}  // namespace frusta::model
