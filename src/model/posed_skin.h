#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace frusta::model {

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

/// What the parts of one skin share in one pose. The lists follow the skin's joints.
struct PosedSkin {
  /// Where each joint takes a vertex that it alone moves.
  std::vector<glm::dmat4> model_from_mesh;
  /// Places the skinned vertices. It mirrors if most joints do.
  glm::dmat4 model_from_part{1};
  /// From the mesh's space to the part's.
  std::vector<Columns> palette;
  /// Empty if all joints keep angles, so that `palette` serves normals too.
  std::vector<Columns> normal_palette;
  /// The most by which a joint lengthens a distance.
  double stretch = 0;
};

PosedSkin pose_skin(const Skin& skin, std::span<const glm::dmat4> model_from_node);

}  // namespace frusta::model
