// Each cluster's box is carried through morphing and skinning by interval arithmetic; the hull is the boxes' corners.

#include "model/hull.h"

#include <algorithm>
#include <span>

#include "geometry/box.h"

namespace frusta::model {
namespace {

constexpr double boxes_per_model = 128;
/// What a round part as large as the whole model needs, however many other parts there are.
constexpr double boxes_per_large_part = 16;

/// All of `centre + edges * t`, for t from -1 to 1 on each axis.
struct Cell {
  glm::dvec3 centre;
  glm::dmat3 edges;
};

Cell cell_of(const glm::dvec3& centre, const glm::dmat3& axes, const glm::dvec3& reach) {
  return {centre, {axes[0] * reach.x, axes[1] * reach.y, axes[2] * reach.z}};
}

Cell operator*(const glm::dmat4& matrix, const Cell& cell) {
  return {glm::dvec3(matrix * glm::dvec4(cell.centre, 1)), glm::dmat3(matrix) * cell.edges};
}

/// How far the cell reaches from its centre along each of three orthonormal axes.
glm::dvec3 reach_along(const glm::dmat3& axes, const Cell& cell) {
  return glm::abs(cell.edges[0] * axes) + glm::abs(cell.edges[1] * axes) + glm::abs(cell.edges[2] * axes);
}

/// Orthonormal axes that follow the first two columns.
glm::dmat3 axes_along(const glm::dmat3& matrix) {
  const glm::dvec3 normal = glm::cross(matrix[0], matrix[1]);
  if (glm::length(normal) <= 1e-6 * glm::length(matrix[0]) * glm::length(matrix[1])) return glm::dmat3(1);
  const glm::dvec3 x = glm::normalize(matrix[0]);
  const glm::dvec3 z = glm::normalize(normal);
  return {x, glm::cross(z, x), z};
}

Cell morphed(const Cluster& cluster, std::span<const float> weights) {
  auto [middle, reach] = cluster.position;
  for (const auto& [target, displacement] : cluster.morphs) {
    const double weight = weights[target];
    middle += weight * displacement.middle;
    reach += std::abs(weight) * displacement.reach;
  }
  return cell_of(cluster.mesh_from_box * middle, cluster.mesh_from_box, reach);
}

/// A vertex goes where the main joint takes it, and each other joint pulls it, by its weight, to where that one would.
Cell skinned(const Cluster& cluster, const Cell& cell, std::span<const glm::dmat4> joints) {
  const glm::dmat4& main = joints[cluster.main_joint];
  glm::dmat4 middle = main;
  for (const auto& [joint, weight] : cluster.other_joints) middle += (joints[joint] - main) * weight.middle;

  const Cell moved = middle * cell;
  const glm::dmat3 axes = axes_along(glm::dmat3(middle) * cluster.mesh_from_box);
  glm::dvec3 reach = reach_along(axes, moved);
  for (const auto& [joint, weight] : cluster.other_joints) {
    const Cell pull = (joints[joint] - main) * cell;
    reach += weight.reach * (glm::abs(pull.centre * axes) + reach_along(axes, pull));
  }
  return cell_of(moved.centre, axes, reach);
}

/// A flat cell has four corners, a single vertex one.
void add_corners(const Cell& cell, std::vector<glm::dvec3>& points) {
  const std::size_t first = points.size();
  points.push_back(cell.centre);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3& edge = cell.edges[axis];
    if (edge == glm::dvec3(0)) continue;
    for (std::size_t i = first, end = points.size(); i < end; ++i) {
      points.push_back(points[i] + edge);
      points[i] -= edge;
    }
  }
}

/// Roughly where each part lies at rest; a skinned one is taken to follow one joint.
std::vector<geometry::Box> rest_bounds(const Model& model, std::span<const Part> parts) {
  std::vector<geometry::Box> in_mesh(model.primitives.size());
  for (std::size_t i = 0; i < in_mesh.size(); ++i) {
    for (const glm::vec3& position : model.primitives[i].positions) in_mesh[i].add(glm::dvec3(position));
  }
  const Pose rest = pose_at(model, std::nullopt, 0);
  std::vector<geometry::Box> bounds;
  for (const Part part : parts) {
    glm::dmat4 model_from_mesh = rest.model_from_node[part.node];
    if (is_skinned(model, part)) {
      const Skin& skin = model.skins[*model.nodes[part.node].skin];
      model_from_mesh = rest.model_from_node[skin.joints.front()] * skin.joint_from_mesh.front();
    }
    geometry::Box& box = bounds.emplace_back();
    for (int i = 0; i < 8; ++i) box.add(glm::dvec3(model_from_mesh * glm::dvec4(in_mesh[part.primitive].corner(i), 1)));
  }
  return bounds;
}

/// For each primitive; 0 if nothing draws it. Parts share the boxes by their area.
std::vector<std::size_t> box_counts(const Model& model, std::span<const Part> parts) {
  const std::vector<geometry::Box> bounds = rest_bounds(model, parts);
  const auto area = [](const geometry::Box& box) { return glm::dot(box.size(), box.size()) + 1e-30; };
  geometry::Box whole;
  double total_area = 0;
  for (const geometry::Box& box : bounds) {
    whole.add(box);
    total_area += area(box);
  }

  std::vector<std::size_t> counts(model.primitives.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double share = boxes_per_model * area(bounds[i]) / total_area;
    const double needed = boxes_per_large_part * std::sqrt(area(bounds[i]) / area(whole));
    std::size_t& count = counts[parts[i].primitive];
    count = std::max(count, static_cast<std::size_t>(std::max({1.0, share, needed})));
  }
  return counts;
}

}  // namespace

Hull::Hull(const Model& model) : model_(&model), parts_(parts_of(model)), clusters_(model.primitives.size()) {
  const std::vector<std::size_t> counts = box_counts(model, parts_);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) clusters_[i] = clusters_of(model.primitives[i], counts[i]);
  }
}

std::vector<glm::dvec3> Hull::points(const Pose& pose) const {
  std::vector<glm::dvec3> points;
  for (const Part part : parts_) {
    const bool has_skin = is_skinned(*model_, part);
    for (const Cluster& cluster : clusters_[part.primitive]) {
      const Cell cell = morphed(cluster, pose.morph_weights[part.node]);
      add_corners(has_skin ? skinned(cluster, cell, pose.skins[*model_->nodes[part.node].skin].model_from_mesh)
                           : pose.model_from_node[part.node] * cell,
                  points);
    }
  }
  return points;
}

}  // namespace frusta::model
