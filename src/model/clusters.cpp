// Oriented boxes from principal axes, split top down, as in Gottschalk, Lin and Manocha's OBBTree.

#include "model/clusters.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <queue>
#include <span>

#include "geometry/box.h"

namespace frusta::model {
namespace {

struct Vertex {
  glm::vec3 position;
  std::uint32_t index;
};

/// A cluster in the making.
struct Group {
  std::span<Vertex> vertices;
  std::uint32_t main_joint = 0;
  glm::dmat3 mesh_from_box{1};
  geometry::Box box;

  /// The group is split across its widest spread: of positions or, if there is a target, of its displacements.
  const MorphTarget* cut_target = nullptr;
  glm::dvec3 cut_normal{0};
  double cut_offset = 0;
  double spread = 0;

  bool operator<(const Group& other) const { return spread < other.spread; }
};

/// Directions are chosen from a few vertices; bounds come from all.
template <class Visit>
void for_sample(std::span<const Vertex> vertices, Visit visit) {
  const std::size_t step = vertices.size() / 128 + 1;
  for (std::size_t i = 0; i < vertices.size(); i += step) visit(vertices[i]);
}

glm::dmat3 scatter_of(std::span<const Vertex> vertices) {
  glm::dvec3 sum(0);
  glm::dmat3 products(0);
  double count = 0;
  for_sample(vertices, [&](const Vertex& vertex) {
    const glm::dvec3 offset = glm::dvec3(vertex.position) - glm::dvec3(vertices[0].position);
    sum += offset;
    products += glm::outerProduct(offset, offset);
    ++count;
  });
  return products - glm::outerProduct(sum, sum / count);
}

/// By Jacobi's rotations. The columns are orthonormal however far it has converged.
glm::dmat3 eigenvectors(glm::dmat3 symmetric) {
  glm::dmat3 vectors(1);
  for (int step = 0; step < 12; ++step) {
    const int p = step % 3;
    const int q = (step + 1) % 3;
    if (std::abs(symmetric[p][q]) <= 1e-9 * (symmetric[p][p] + symmetric[q][q]) || symmetric[p][q] == 0) continue;
    const double cotangent = (symmetric[q][q] - symmetric[p][p]) / (2 * symmetric[p][q]);
    const double tangent = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
    glm::dmat3 turn(1);
    turn[p][p] = turn[q][q] = 1 / std::sqrt(tangent * tangent + 1);
    turn[q][p] = tangent * turn[p][p];
    turn[p][q] = -turn[q][p];
    symmetric = glm::transpose(turn) * symmetric * turn;
    vectors *= turn;
  }
  return vectors;
}

double half_area(const geometry::Box& box) {
  const glm::dvec3 size = box.size();
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

/// Whether a turned box stays near the bounds of the whole. One that is tilted in a thin plate thickens it.
bool stays_near(const Group& whole, const glm::dmat3& mesh_from_box, const geometry::Box& box) {
  const glm::dmat3 whole_from_box = glm::transpose(whole.mesh_from_box) * mesh_from_box;
  for (int i = 0; i < 8; ++i) {
    const glm::dvec3 offset = glm::abs(whole_from_box * box.corner(i) - whole.box.centre());
    if (glm::any(glm::greaterThan(offset, 0.6 * whole.box.size()))) return false;
  }
  return true;
}

/// Along the principal axes or those of the whole, if given, or else the mesh's: a cube has no principal axes.
void fit_box(Group& group, const Group* whole) {
  const glm::dmat3 inherited = whole != nullptr ? whole->mesh_from_box : glm::dmat3(1);
  const glm::dmat3 principal = eigenvectors(scatter_of(group.vertices));
  geometry::Box aligned;
  geometry::Box turned;
  for (const Vertex& vertex : group.vertices) {
    aligned.add(glm::dvec3(vertex.position) * inherited);
    turned.add(glm::dvec3(vertex.position) * principal);
  }
  const bool turn =
      half_area(turned) < half_area(aligned) && (whole == nullptr || stays_near(*whole, principal, turned));
  group.mesh_from_box = turn ? principal : inherited;
  group.box = turn ? turned : aligned;
}

void choose_cut(const Primitive& primitive, Group& group) {
  const auto consider = [&](const geometry::Box& box, const glm::dmat3& axes, const MorphTarget* target) {
    for (int axis = 0; axis < 3; ++axis) {
      if (box.size()[axis] <= group.spread) continue;
      group.spread = box.size()[axis];
      group.cut_target = target;
      group.cut_normal = axes[axis];
      group.cut_offset = box.centre()[axis];
    }
  };
  consider(group.box, group.mesh_from_box, nullptr);
  for (const MorphTarget& target : primitive.morph_targets) {
    if (target.positions.empty()) continue;
    geometry::Box moves;
    for_sample(group.vertices, [&](const Vertex& vertex) { moves.add(glm::dvec3(target.positions[vertex.index])); });
    consider(moves, glm::dmat3(1), &target);
  }
}

Group group_of(const Primitive& primitive, std::span<Vertex> vertices, std::uint32_t main_joint, const Group* whole) {
  Group group{.vertices = vertices, .main_joint = main_joint};
  fit_box(group, whole);
  choose_cut(primitive, group);
  return group;
}

/// Returns how many vertices come before the cut.
std::size_t partition_at_cut(const Group& group) {
  const auto beyond = std::ranges::partition(group.vertices, [&](const Vertex& vertex) {
    const glm::vec3& value = group.cut_target != nullptr ? group.cut_target->positions[vertex.index] : vertex.position;
    return glm::dot(glm::dvec3(value), group.cut_normal) < group.cut_offset;
  });
  return group.vertices.size() - beyond.size();
}

template <class Visit>
void for_joints(const Primitive& primitive, std::uint32_t vertex, Visit visit) {
  for (const std::vector<Influence>& set : primitive.influences) {
    for (int slot = 0; slot < 4; ++slot) {
      if (set[vertex].weights[slot] > 0) visit(set[vertex].joints[slot], set[vertex].weights[slot]);
    }
  }
}

std::map<std::uint32_t, std::vector<Vertex>> drawn_by_main_joint(const Primitive& primitive) {
  std::vector<std::uint8_t> drawn(primitive.positions.size());
  for (const std::uint32_t index : primitive.indices) drawn[index] = 1;

  std::map<std::uint32_t, std::vector<Vertex>> vertices;
  for (std::uint32_t index = 0; index < drawn.size(); ++index) {
    if (drawn[index] == 0) continue;
    std::pair<float, std::uint32_t> heaviest{0, 0};
    for_joints(primitive, index,
               [&](std::uint32_t joint, float weight) { heaviest = std::max(heaviest, {weight, joint}); });
    vertices[heaviest.second].push_back({primitive.positions[index], index});
  }
  return vertices;
}

Range<glm::dvec3> range_of(const geometry::Box& box) { return {box.centre(), box.size() / 2.0}; }

std::vector<Cluster::Morph> morphs_of(const Primitive& primitive, const Group& group) {
  std::vector<Cluster::Morph> morphs;
  for (std::uint32_t target = 0; target < primitive.morph_targets.size(); ++target) {
    const std::vector<glm::vec3>& moves = primitive.morph_targets[target].positions;
    if (moves.empty()) continue;
    geometry::Box box;
    for (const Vertex& vertex : group.vertices) box.add(glm::dvec3(moves[vertex.index]) * group.mesh_from_box);
    if (box.min != glm::dvec3(0) || box.max != glm::dvec3(0)) morphs.push_back({target, range_of(box)});
  }
  return morphs;
}

std::vector<Cluster::Pull> other_joints_of(const Primitive& primitive, const Group& group) {
  struct Tally {
    double least = std::numeric_limits<double>::infinity();
    double most = 0;
    std::size_t vertices = 0;
    /// A vertex may name one joint in several slots.
    double at_vertex = 0;
  };
  std::map<std::uint32_t, Tally> tallies;
  std::vector<Tally*> touched;
  for (const Vertex& vertex : group.vertices) {
    for_joints(primitive, vertex.index, [&](std::uint32_t joint, float weight) {
      if (joint == group.main_joint) return;
      Tally& tally = tallies[joint];
      if (tally.at_vertex == 0) touched.push_back(&tally);
      tally.at_vertex += weight;
    });
    for (Tally* tally : touched) {
      *tally = {std::min(tally->least, tally->at_vertex), std::max(tally->most, tally->at_vertex), tally->vertices + 1};
    }
    touched.clear();
  }

  std::vector<Cluster::Pull> pulls;
  for (const auto& [joint, tally] : tallies) {
    const double least = tally.vertices == group.vertices.size() ? tally.least : 0;
    pulls.push_back({joint, {(tally.most + least) / 2, (tally.most - least) / 2}});
  }
  return pulls;
}

Cluster cluster_of(const Primitive& primitive, const Group& group) {
  return {group.mesh_from_box, range_of(group.box), morphs_of(primitive, group), group.main_joint,
          other_joints_of(primitive, group)};
}

}  // namespace

std::vector<Cluster> clusters_of(const Primitive& primitive, std::size_t count) {
  auto by_joint = drawn_by_main_joint(primitive);
  std::size_t vertex_count = 0;
  for (const auto& [joint, vertices] : by_joint) vertex_count += vertices.size();

  std::priority_queue<Group> groups;
  for (auto& [joint, vertices] : by_joint) {
    const std::size_t step = vertex_count <= 8 * count ? 1 : vertices.size();
    for (std::size_t i = 0; i < vertices.size(); i += step) {
      groups.push(group_of(primitive, std::span(vertices).subspan(i, step), joint, nullptr));
    }
  }

  // Limbs turn against each other, so only what moves as one piece has lasting bounds.
  const Group first = groups.top();
  const Group* const whole = groups.size() == 1 ? &first : nullptr;
  // The many joints of fingers and faces must not use up the boxes that the limbs need.
  count = std::max(count, by_joint.size() + count / 2);
  while (groups.size() < count && groups.top().spread > 0) {
    const Group widest = groups.top();
    const std::size_t before = partition_at_cut(widest);
    if (before == 0 || before == widest.vertices.size()) break;  // What spread is left is rounding.
    groups.pop();
    groups.push(group_of(primitive, widest.vertices.first(before), widest.main_joint, whole));
    groups.push(group_of(primitive, widest.vertices.subspan(before), widest.main_joint, whole));
  }

  std::vector<Cluster> clusters;
  clusters.reserve(groups.size());
  for (; !groups.empty(); groups.pop()) clusters.push_back(cluster_of(primitive, groups.top()));
  return clusters;
}

}  // namespace frusta::model
