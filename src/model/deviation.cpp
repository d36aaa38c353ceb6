// Only the greatest distance matters, so a search ends at the first triangle that is nearer than the greatest so far
// (Taha and Hanbury's early break). It starts where the last one ended, and most end there too.

#include "model/deviation.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace frusta::model {
namespace {

constexpr std::size_t triangles_per_leaf = 4;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// A point of a triangle, which moves with it.
struct SurfacePoint {
  glm::u32vec3 corners;
  glm::vec3 weights;

  /// From `origin`, which keeps the digits that matter in a mesh far from its own.
  glm::vec3 in(std::span<const glm::vec3> positions, const glm::vec3& origin) const {
    return (positions[corners.x] - origin) * weights.x + (positions[corners.y] - origin) * weights.y +
           (positions[corners.z] - origin) * weights.z;
  }
};

float squared(const glm::vec3& v) { return glm::dot(v, v); }

float squared_distance(const SurfacePoint& a, const SurfacePoint& b, std::span<const glm::vec3> positions) {
  const glm::vec3& origin = positions[a.corners.x];
  return squared(a.in(positions, origin) - b.in(positions, origin));
}

/// The weights of the triangle's point that is nearest to the origin.
glm::vec3 nearest_weights(const glm::mat3& corners) {
  const glm::vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  const glm::vec3 areas(glm::dot(normal, glm::cross(corners[1], corners[2] - corners[1])),
                        glm::dot(normal, glm::cross(corners[2], corners[0] - corners[2])),
                        glm::dot(normal, glm::cross(corners[0], corners[1] - corners[0])));
  if (areas.x > 0 && areas.y > 0 && areas.z > 0) return areas / (areas.x + areas.y + areas.z);

  glm::vec3 weights(1, 0, 0);
  float nearest = infinity;
  for (int opposite = 0; opposite < 3; ++opposite) {
    if (areas[opposite] > 0) continue;
    const int from = (opposite + 1) % 3;
    const int to = (opposite + 2) % 3;
    const glm::vec3 edge = corners[to] - corners[from];
    const float t = squared(edge) > 0 ? std::clamp(-glm::dot(corners[from], edge) / squared(edge), 0.0F, 1.0F) : 0;
    if (const float distance = squared(corners[from] + t * edge); distance < nearest) {
      nearest = distance;
      weights[opposite] = 0;
      weights[from] = 1 - t;
      weights[to] = t;
    }
  }
  return weights;
}

/// Finds the greatest distance from a series of points to a surface. All distances here are squared.
class Search {
 public:
  Search(const Primitive& primitive, std::span<const std::vector<glm::vec3>> poses, const TriangleTree& tree,
         float at_least)
      : primitive_(primitive), poses_(poses), tree_(tree), greatest_(at_least) {}

  float greatest() const { return greatest_; }

  void add(const SurfacePoint& point) {
    point_ = point;
    position_ = point.in(primitive_.positions, glm::vec3(0));
    nearest_ = infinity;
    try_triangle(best_triangle_);
    std::size_t node = leaf_count() + best_triangle_ / triangles_per_leaf;
    try_node(node);
    for (; node > 1 && !settled(); node /= 2) try_node(node ^ 1);
    greatest_ = std::max(greatest_, nearest_);
  }

 private:
  std::size_t leaf_count() const { return tree_.nodes.size() / 2; }
  bool settled() const { return nearest_ <= greatest_; }

  float distance_to(std::size_t node) const {
    const auto& [min, max] = tree_.nodes[node];
    return squared(glm::max(glm::max(min - position_, position_ - max), 0.0F));
  }

  void try_node(std::size_t node) {
    if (settled() || distance_to(node) >= nearest_) return;
    if (node < leaf_count()) {
      const std::size_t nearer = distance_to(2 * node) <= distance_to(2 * node + 1) ? 2 * node : 2 * node + 1;
      try_node(nearer);
      try_node(nearer ^ 1);
      return;
    }
    const std::size_t first = (node - leaf_count()) * triangles_per_leaf;
    const std::size_t end = std::min(first + triangles_per_leaf, tree_.triangles.size());
    for (std::size_t triangle = first; triangle < end && !settled(); ++triangle) try_triangle(triangle);
  }

  void try_triangle(std::size_t triangle) {
    const std::vector<glm::vec3>& positions = primitive_.positions;
    const glm::u32vec3 corners = tree_.triangles[triangle];
    const glm::mat3 around(positions[corners.x] - position_, positions[corners.y] - position_,
                           positions[corners.z] - position_);
    const SurfacePoint other{corners, nearest_weights(around)};
    float distance = squared(around * other.weights);
    // Deforming is dear to follow, and only adds to the distance.
    if (distance >= nearest_) return;
    distance = deformed(other, distance);
    if (distance >= nearest_) return;
    nearest_ = distance;
    best_triangle_ = triangle;
  }

  float deformed(const SurfacePoint& other, float at_rest) const {
    float posed = at_rest;
    for (const std::vector<glm::vec3>& pose : poses_) posed = std::max(posed, squared_distance(point_, other, pose));
    if (primitive_.morph_targets.empty()) return posed;
    float length = std::sqrt(posed);
    for (const MorphTarget& target : primitive_.morph_targets) {
      if (!target.positions.empty()) length += std::sqrt(squared_distance(point_, other, target.positions));
    }
    return length * length;
  }

  const Primitive& primitive_;
  std::span<const std::vector<glm::vec3>> poses_;
  const TriangleTree& tree_;
  float greatest_;

  SurfacePoint point_{};
  glm::vec3 position_{0};
  float nearest_ = infinity;
  std::size_t best_triangle_ = 0;
};

}  // namespace

TriangleTree::TriangleTree(std::span<const std::uint32_t> indices, std::span<const glm::vec3> positions)
    : triangles(indices.size() / 3),
      nodes(2 * std::bit_ceil((triangles.size() + triangles_per_leaf - 1) / triangles_per_leaf),
            {glm::vec3(infinity), glm::vec3(-infinity)}) {
  meshopt_spatialSortTriangles(&triangles[0].x, indices.data(), indices.size(), &positions[0].x, positions.size(),
                               sizeof(glm::vec3));
  const auto grow = [&](std::size_t node, const glm::vec3& min, const glm::vec3& max) {
    nodes[node] = {glm::min(nodes[node].min, min), glm::max(nodes[node].max, max)};
  };
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    for (int corner = 0; corner < 3; ++corner) {
      const glm::vec3& position = positions[triangles[i][corner]];
      grow(nodes.size() / 2 + i / triangles_per_leaf, position, position);
    }
  }
  for (std::size_t node = nodes.size() - 1; node > 1; --node) grow(node / 2, nodes[node].min, nodes[node].max);
}

DeviationGauge::DeviationGauge(const Primitive& primitive, std::vector<std::vector<glm::vec3>> poses)
    : primitive_(&primitive), poses_(std::move(poses)), whole_(primitive.indices, primitive.positions) {
  std::vector<std::uint8_t> listed(primitive.positions.size());
  for (const glm::u32vec3& triangle : whole_.triangles) {
    for (const std::uint32_t vertex : {triangle.x, triangle.y, triangle.z}) {
      if (std::exchange(listed[vertex], 1) == 0) vertices_.push_back(vertex);
    }
  }
}

float DeviationGauge::measure(std::span<const std::uint32_t> indices, float at_least) const {
  const TriangleTree other(indices, primitive_->positions);
  Search to_other(*primitive_, poses_, other, at_least * at_least);
  for (const std::uint32_t vertex : vertices_) to_other.add({glm::u32vec3(vertex), {1, 0, 0}});

  // The other's corners lie on the whole primitive, but its triangles may bridge a hollow or a hole.
  Search to_whole(*primitive_, poses_, whole_, to_other.greatest());
  for (const glm::u32vec3& triangle : other.triangles) {
    for (const glm::vec3& weights :
         {glm::vec3(1.0F / 3), glm::vec3(0.5F, 0.5F, 0), glm::vec3(0, 0.5F, 0.5F), glm::vec3(0.5F, 0, 0.5F)}) {
      to_whole.add({triangle, weights});
    }
  }
  return std::max(at_least, std::sqrt(to_whole.greatest()));
}

}  // namespace frusta::model
