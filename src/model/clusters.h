#pragma once

#include <glm/mat3x3.hpp>

#include <cstdint>
#include <vector>

#include "model/model.h"

namespace frusta::model {

/// The values from `middle - reach` to `middle + reach`.
template <class Value>
struct Range {
  Value middle{0};
  Value reach{0};
};

/// Neighbouring vertices of a primitive that move alike, with all that is needed to bound them in any pose.
struct Cluster {
  struct Morph {
    std::uint32_t target = 0;
    Range<glm::dvec3> displacement;
  };
  struct Pull {
    std::uint32_t joint = 0;
    Range<double> weight;
  };

  /// A rotation or reflection. Positions and displacements are in the box's space.
  glm::dmat3 mesh_from_box{1};
  Range<glm::dvec3> position;
  /// The targets that move any of the vertices.
  std::vector<Morph> morphs;
  /// The joint with the most weight at each of the vertices. It has whatever weight the other joints leave.
  std::uint32_t main_joint = 0;
  std::vector<Pull> other_joints;
};

/// Divides the vertices that the primitive draws into about `count` clusters, and at least one for each main joint.
/// Where there are no more vertices than so many boxes have corners, each is a cluster of its own.
std::vector<Cluster> clusters_of(const Primitive& primitive, std::size_t count);

}  // namespace frusta::model
