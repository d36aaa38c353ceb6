// meshoptimizer chooses the triangles. The error that it reports is a mean, and knows nothing of skins and morph
// targets, so each level's error is measured here.

#include "model/levels.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <limits>

#include "model/deform.h"
#include "model/deviation.h"
#include "model/vertices.h"

namespace frusta::model {
namespace {

/// Fewer cost less to draw than the call that draws them.
constexpr std::size_t fewest_triangles = 32;
/// The deviation is sampled at some points and in some poses; between them it can be a little greater.
constexpr float sampling_margin = 1.2F;
constexpr std::size_t moments_per_animation = 12;
constexpr std::size_t most_moments = 512;
constexpr std::size_t poses_measured = 6;

/// How each joint is turned against the one before it, which in most skins is its parent.
std::vector<glm::dmat3> bends_of(const Skin& skin, const Pose& pose) {
  std::vector<glm::dmat3> bends;
  const std::vector<glm::dmat4> joints = joint_matrices(skin, pose);
  for (std::size_t i = 1; i < joints.size(); ++i) {
    bends.push_back(glm::transpose(glm::dmat3(joints[i - 1])) * glm::dmat3(joints[i]));
  }
  return bends;
}

double difference(const std::vector<glm::dmat3>& a, const std::vector<glm::dmat3>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) sum += glm::dot(a[i][axis] - b[i][axis], a[i][axis] - b[i][axis]);
  }
  return sum;
}

/// The rest pose, then again and again the moment of any animation that is least like those chosen. None is morphed.
std::vector<Pose> extreme_poses(const Model& model, const Skin& skin) {
  struct Moment {
    std::uint32_t animation;
    double time_s;
    std::vector<glm::dmat3> bends;
    double novelty = std::numeric_limits<double>::infinity();
  };
  std::vector<Moment> moments;
  const std::size_t count = std::min(most_moments, moments_per_animation * model.animations.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t place = i * model.animations.size();
    const auto animation = static_cast<std::uint32_t>(place / count);
    const double time_s = model.animations[animation].duration_s * (place % count) / count;
    moments.push_back({animation, time_s, bends_of(skin, pose_at(model, animation, time_s))});
  }

  std::vector<Pose> poses{pose_at(model, std::nullopt, 0)};
  while (poses.size() < poses_measured && !moments.empty()) {
    const std::vector<glm::dmat3> chosen = bends_of(skin, poses.back());
    for (Moment& moment : moments) moment.novelty = std::min(moment.novelty, difference(moment.bends, chosen));
    const Moment& next = *std::ranges::max_element(moments, {}, &Moment::novelty);
    poses.push_back(pose_at(model, next.animation, next.time_s));
  }
  for (Pose& pose : poses) {
    for (std::vector<float>& weights : pose.morph_weights) std::ranges::fill(weights, 0);
  }
  return poses;
}

/// In each pose, with deform_scale() taken out, as whoever draws a level puts it back.
std::vector<std::vector<glm::vec3>> skinned_positions(const Model& model, Part part, const std::vector<Pose>& poses) {
  std::vector<std::vector<glm::vec3>> all;
  DeformedVertices vertices;
  for (const Pose& pose : poses) {
    const auto scale = static_cast<float>(deform_scale(model, pose, part));
    if (scale == 0) continue;
    deform(model, pose, part, model.primitives[part.primitive].positions.size(), vertices);
    for (glm::vec3& position : all.emplace_back(vertices.positions.begin(), vertices.positions.end()))
      position /= scale;
  }
  return all;
}

/// The indices, with one vertex standing for all that equal it. The simplifier takes any other twins for a seam.
std::vector<std::uint32_t> welded_indices(const Primitive& primitive) {
  const std::size_t count = primitive.positions.size();
  std::vector<std::uint32_t> kind(count);
  std::vector<std::uint32_t> finer(count);
  std::size_t kinds = 1;
  const auto tell_apart = [&]<class Element>(const std::vector<Element>& attribute) {
    if (attribute.empty() || kinds == count) return;
    const std::array<meshopt_Stream, 2> streams{
        {{kind.data(), sizeof kind[0], sizeof kind[0]}, {attribute.data(), sizeof(Element), sizeof(Element)}}};
    kinds = meshopt_generateVertexRemapMulti(finer.data(), primitive.indices.data(), primitive.indices.size(), count,
                                             streams.data(), streams.size());
    kind.swap(finer);
  };
  for_each_attribute(primitive, tell_apart);

  std::vector<std::uint32_t> vertex_of_kind(kinds);
  for (const std::uint32_t vertex : primitive.indices) vertex_of_kind[kind[vertex]] = vertex;
  std::vector<std::uint32_t> indices = primitive.indices;
  for (std::uint32_t& index : indices) index = vertex_of_kind[kind[index]];
  return indices;
}

std::vector<std::uint32_t> simplified(const std::vector<std::uint32_t>& indices,
                                      const std::vector<glm::vec3>& positions, bool keep_border) {
  std::vector<std::uint32_t> coarser(indices.size());
  const float any_error = 1;
  coarser.resize(meshopt_simplify(coarser.data(), indices.data(), indices.size(), &positions[0].x, positions.size(),
                                  sizeof positions[0], indices.size() / 9 * 3, any_error,
                                  keep_border ? meshopt_SimplifyLockBorder : 0, nullptr));
  coarser.shrink_to_fit();
  meshopt_optimizeVertexCache(coarser.data(), coarser.data(), coarser.size(), positions.size());
  return coarser;
}

std::vector<Level> levels_of(const Primitive& primitive, std::vector<std::vector<glm::vec3>> poses, bool keep_border) {
  const DeviationGauge gauge(primitive, std::move(poses));
  const std::vector<std::uint32_t> whole = welded_indices(primitive);
  std::vector<Level> levels;
  for (float deviation = 0;;) {
    const std::vector<std::uint32_t>& finer = levels.empty() ? whole : levels.back().indices;
    std::vector<std::uint32_t> coarser = simplified(finer, primitive.positions, keep_border);
    if (coarser.size() < 3 * fewest_triangles || 4 * coarser.size() > 3 * finer.size()) return levels;
    deviation = gauge.measure(coarser, deviation);
    levels.push_back({.indices = std::move(coarser), .error = sampling_margin * deviation});
  }
}

}  // namespace

void add_levels(Model& model) {
  const std::vector<Part> parts = parts_of(model);
  std::vector<std::optional<Part>> skinned_part(model.primitives.size());
  std::vector<std::vector<Pose>> poses_of_skin(model.skins.size());
  for (const Part part : parts) {
    if (is_skinned(model, part)) skinned_part[part.primitive] = part;
  }

  for (std::size_t i = 0; i < model.primitives.size(); ++i) {
    Primitive& primitive = model.primitives[i];
    if (primitive.topology != Topology::triangles || primitive.indices.size() < 9 * fewest_triangles) continue;
    std::vector<std::vector<glm::vec3>> posed;
    if (const std::optional<Part> part = skinned_part[i]) {
      const std::uint32_t skin = *model.nodes[part->node].skin;
      if (poses_of_skin[skin].empty()) poses_of_skin[skin] = extreme_poses(model, model.skins[skin]);
      posed = skinned_positions(model, *part, poses_of_skin[skin]);
    }
    // Another part may meet this one at its border, and be drawn at another level.
    primitive.levels = levels_of(primitive, std::move(posed), parts.size() > 1);
    if (!primitive.levels.empty()) order_vertices_by_use(primitive);
  }
}

}  // namespace frusta::model
