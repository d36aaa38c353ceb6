#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "model/deform.h"

namespace frusta::model {

/// The glTF specification's formula for one vertex, in double: what deform() and the hull are held against.
inline glm::dvec3 reference_position(const Model& model, const Pose& pose, Part part, std::uint32_t vertex) {
  const Primitive& primitive = model.primitives[part.primitive];
  const Node& node = model.nodes[part.node];
  glm::dvec4 position(primitive.positions[vertex], 1);
  for (std::size_t i = 0; i < primitive.morph_targets.size(); ++i) {
    const auto& moves = primitive.morph_targets[i].positions;
    if (!moves.empty()) position += double{pose.morph_weights[part.node][i]} * glm::dvec4(moves[vertex], 0);
  }
  if (!node.skin || primitive.influences.empty()) return {pose.model_from_node[part.node] * position};

  const Skin& skin = model.skins[*node.skin];
  glm::dvec4 sum(0);
  for (const auto& set : primitive.influences) {
    for (int slot = 0; slot < 4; ++slot) {
      const int joint = set[vertex].joints[slot];
      const double weight = set[vertex].weights[slot];
      if (weight > 0)
        sum += weight * (pose.model_from_node[skin.joints[joint]] * (skin.joint_from_mesh[joint] * position));
    }
  }
  return glm::dvec3(sum) / sum.w;
}

/// Every vertex of the part as a renderer places it, in the model's space.
inline std::vector<glm::dvec3> posed_positions(const Model& model, const Pose& pose, Part part = {}) {
  DeformedVertices vertices;
  deform(model, pose, part, model.primitives[part.primitive].positions.size(), vertices);
  const glm::dmat4 matrix = model_from_part(model, pose, part);
  std::vector<glm::dvec3> positions;
  for (const glm::vec4& position : vertices.positions) positions.emplace_back(matrix * glm::dvec4(position));
  return positions;
}

class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t below(std::uint32_t count) { return engine_() % count; }
  double signed_unit() { return static_cast<double>(engine_()) / 0x1p31 - 1; }
  glm::dvec3 vector() { return {signed_unit(), signed_unit(), signed_unit()}; }
  glm::dquat rotation() { return glm::normalize(glm::dquat{signed_unit(), vector()}); }

 private:
  std::mt19937 engine_;
};

/// Weights that may be 0 in any slot, on joints that may repeat.
inline void add_random_influences(Primitive& primitive, std::uint32_t joints, Random& random) {
  std::vector<Influence> sets(primitive.influences.size());
  float sum = 0;
  for (Influence& set : sets) {
    for (int slot = 0; slot < 4; ++slot) {
      set.joints[slot] = random.below(joints);
      sum += set.weights[slot] = static_cast<float>(random.below(2) * random.below(100));
    }
  }
  if (sum == 0 && !sets.empty()) sum = sets.back().weights[random.below(4)] = 1;
  for (std::size_t i = 0; i < sets.size(); ++i)
    primitive.influences[i].push_back({sets[i].joints, sets[i].weights / sum});
}

/// A cloud of points, perhaps morphed, perhaps skinned, on stretched, mirrored and flattened nodes, two of which draw
/// it.
inline Model random_model(std::uint32_t seed) {
  Random random(seed);
  Model model{.primitives = {{.topology = Topology::points}}, .skins = {{}}};
  Primitive& primitive = model.primitives[0];
  primitive.influences.resize(random.below(3));
  primitive.morph_targets.resize(random.below(4));

  const std::uint32_t joints = 2 + random.below(6);
  for (std::uint32_t i = 0; i < joints; ++i) {
    Node node{.rest = {random.vector(), random.rotation(), 1.5 * random.vector()}};
    if (random.below(8) == 0) node.rest.scale[random.below(3)] = 0;
    if (i > 0) node.parent = random.below(i);
    if (i < 2) node.primitives = {0};
    if (i == 0) node.skin = 0;
    for (int target = 0; target < 3; ++target) node.morph_weights.push_back(random.below(3) * random.signed_unit());
    model.nodes.push_back(node);
    model.skins[0].joints.insert(model.skins[0].joints.begin(), i);
    model.skins[0].joint_from_mesh.push_back(glm::mat4_cast(random.rotation()));
    model.skins[0].joint_from_mesh.back()[3] = {random.vector(), 1};
  }

  const std::uint32_t count = 1 + random.below(random.below(2) == 0 ? 20 : 1500);
  for (std::uint32_t i = 0; i < count; ++i) {
    primitive.indices.push_back(i);
    primitive.positions.emplace_back(random.vector());
    primitive.normals.emplace_back(glm::normalize(random.vector()));
    add_random_influences(primitive, joints, random);
    for (std::size_t target = 0; target < primitive.morph_targets.size(); ++target) {
      MorphTarget& moves = primitive.morph_targets[target];
      (target == 1 ? moves.normals : moves.positions).emplace_back(0.3 * random.vector());
    }
  }
  return model;
}

}  // namespace frusta::model
