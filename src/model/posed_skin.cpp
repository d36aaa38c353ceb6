#include "model/posed_skin.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace frusta::model {
namespace {

/// A skinned part's space lies at its first joint, so that floats suffice however far the skeleton has travelled.
glm::dmat4 model_from_skinned(const glm::dmat4& model_from_first_joint, std::span<const glm::dmat4> joints) {
  const std::size_t mirrored =
      std::ranges::count_if(joints, [](const glm::dmat4& joint) { return glm::determinant(glm::dmat3(joint)) < 0; });
  glm::dmat4 matrix(1);
  if (2 * mirrored > joints.size()) matrix[0][0] = -1;
  matrix[3] = model_from_first_joint[3];
  return matrix;
}

double squared_norm(const glm::dmat3& m) { return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]); }

/// At least the square of the largest singular value (Gershgorin); equal to it for a rotation after any scale.
double squared_stretch(const glm::dmat3& matrix) {
  const glm::dmat3 gram = glm::transpose(matrix) * matrix;
  const glm::dvec3 sums = glm::abs(gram[0]) + glm::abs(gram[1]) + glm::abs(gram[2]);
  return std::max({sums.x, sums.y, sums.z});
}

/// The inverse transpose, by cofactors so that a flattened joint has one too, and as large as the joint itself.
glm::dmat4 normal_matrix(const glm::dmat4& joint) {
  const glm::dmat3 m(joint);
  const glm::dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
  if (squared_norm(cofactors) == 0) return joint;
  const double scale = std::sqrt(squared_norm(m) / squared_norm(cofactors));
  return {cofactors * (glm::determinant(m) < 0 ? -scale : scale)};
}

template <class Function>
std::vector<Columns> palette_of(std::span<const glm::dmat4> joints, Function matrix_of) {
  std::vector<Columns> palette;
  palette.reserve(joints.size());
  for (const glm::dmat4& joint : joints) palette.push_back(std::bit_cast<Columns>(glm::mat4(matrix_of(joint))));
  return palette;
}

}  // namespace

PosedSkin pose_skin(const Skin& skin, std::span<const glm::dmat4> model_from_node) {
  PosedSkin posed;
  if (skin.joints.empty()) return posed;
  std::vector<glm::dmat4>& joints = posed.model_from_mesh;
  joints.reserve(skin.joints.size());
  bool keeps_angles = true;
  double most = 0;
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    const glm::dmat3 joint(joints.emplace_back(model_from_node[skin.joints[i]] * skin.joint_from_mesh[i]));
    const double squared = squared_stretch(joint);
    keeps_angles = keeps_angles && 3 * squared <= 1.001 * squared_norm(joint);
    most = std::max(most, squared);
  }
  posed.stretch = std::sqrt(most);
  posed.model_from_part = model_from_skinned(model_from_node[skin.joints.front()], joints);

  const glm::dmat4 part_from_model = glm::inverse(posed.model_from_part);
  posed.palette = palette_of(joints, [&](const glm::dmat4& joint) { return part_from_model * joint; });
  if (!keeps_angles) {
    posed.normal_palette =
        palette_of(joints, [&](const glm::dmat4& joint) { return normal_matrix(part_from_model * joint); });
  }
  return posed;
}

}  // namespace frusta::model
