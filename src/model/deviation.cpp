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

  /// Exact at the first corner, and so in a mesh far from its origin as good as the positions are.
  glm::vec3 in(std::span<const glm::vec3> positions) const {
    const glm::vec3& first = positions[corners.x];
    return first + ((positions[corners.y] - first) * weights.y + (positions[corners.z] - first) * weights.z);
  }
};

float squared(const glm::vec3& v) { return glm::dot(v, v); }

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
  Search(std::span<const glm::vec3> positions, std::span<const MorphTarget> targets, const TriangleTree& tree,
         float at_least)
      : positions_(positions), targets_(targets), tree_(tree), greatest_(at_least) {}

  float greatest() const { return greatest_; }

  void add(const SurfacePoint& point) {
    point_ = point;
    position_ = point.in(positions_);
    // Nearly every point has a triangle within the greatest distance, and looking no farther passes over most boxes.
    search_within(1.001F * greatest_ + std::numeric_limits<float>::min());
    if (!settled()) search_within(infinity);
    greatest_ = std::max(greatest_, nearest_);
  }

 private:
  void search_within(float limit) {
    nearest_ = limit;
    try_triangle(best_triangle_);
    std::size_t node = leaf_count() + best_triangle_ / triangles_per_leaf;
    try_node(node);
    for (; node > 1 && !settled(); node /= 2) try_node(node ^ 1);
  }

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
    const glm::u32vec3 corners = tree_.triangles[triangle];
    const glm::mat3 around(positions_[corners.x] - position_, positions_[corners.y] - position_,
                           positions_[corners.z] - position_);
    const glm::vec3 low = glm::min(glm::min(around[0], around[1]), around[2]);
    const glm::vec3 high = glm::max(glm::max(around[0], around[1]), around[2]);
    if (squared(glm::max(glm::max(low, -high), 0.0F)) >= nearest_) return;
    const SurfacePoint other{corners, nearest_weights(around)};
    float distance = squared(around * other.weights);
    if (distance < nearest_ && !targets_.empty()) distance = morphed(other, distance);
    if (distance >= nearest_) return;
    nearest_ = distance;
    best_triangle_ = triangle;
  }

  float morphed(const SurfacePoint& other, float unmorphed) const {
    float length = std::sqrt(unmorphed);
    for (const MorphTarget& target : targets_) {
      if (!target.positions.empty()) length += glm::distance(point_.in(target.positions), other.in(target.positions));
    }
    return length * length;
  }

  std::span<const glm::vec3> positions_;
  std::span<const MorphTarget> targets_;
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

DeviationGauge::DeviationGauge(const Primitive& primitive, std::span<const glm::vec3> positions)
    : positions_(positions), targets_(primitive.morph_targets), whole_(primitive.indices, positions) {
  std::vector<std::uint8_t> listed(primitive.positions.size());
  for (const glm::u32vec3& triangle : whole_.triangles) {
    for (const std::uint32_t vertex : {triangle.x, triangle.y, triangle.z}) {
      if (std::exchange(listed[vertex], 1) == 0) vertices_.push_back(vertex);
    }
  }
}

float DeviationGauge::measure(std::span<const std::uint32_t> indices, float at_least) const {
  const TriangleTree other(indices, positions_);
  Search to_other(positions_, targets_, other, at_least * at_least);
  for (const std::uint32_t vertex : vertices_) to_other.add({glm::u32vec3(vertex), {1, 0, 0}});

  // The other's corners lie on the whole primitive, but its triangles may bridge a hollow or a hole.
  Search to_whole(positions_, targets_, whole_, to_other.greatest());
  for (const glm::u32vec3& triangle : other.triangles) {
    for (const glm::vec3& weights :
         {glm::vec3(1.0F / 3), glm::vec3(0.5F, 0.5F, 0), glm::vec3(0, 0.5F, 0.5F), glm::vec3(0.5F, 0, 0.5F)}) {
      to_whole.add({triangle, weights});
    }
  }
  return std::max(at_least, std::sqrt(to_whole.greatest()));
}

}  // namespace frusta::model
