#include "model/extremes.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace frusta::model {
namespace {

/// The values that one property of a node takes, handed out by farthest-point sampling.
template <class Value>
class Keys {
 public:
  void add(const Value& value) { keys_.push_back({value}); }

  /// The one that is farthest from `last` and from those given before; `last` if there are no keys.
  Value farthest_from(const Value& last) {
    for (Key& key : keys_) key.distance = std::min(key.distance, distance(key.value, last));
    return keys_.empty() ? last : std::ranges::max(keys_, {}, &Key::distance).value;
  }

 private:
  struct Key {
    Value value;
    double distance = std::numeric_limits<double>::infinity();
  };

  static double distance(const glm::dvec3& a, const glm::dvec3& b) { return glm::distance(a, b); }
  static double distance(const glm::dquat& a, const glm::dquat& b) { return 1 - std::abs(glm::dot(a, b)); }

  std::vector<Key> keys_;
};

struct NodeKeys {
  Keys<glm::dvec3> translations;
  Keys<glm::dquat> rotations;
};

void add_keys(const Channel& channel, NodeKeys& keys) {
  const std::size_t per_key = channel.values.size() / channel.times_s.size();
  const std::size_t in_tangent = channel.interpolation == Interpolation::cubic_spline ? per_key / 3 : 0;
  for (std::size_t i = in_tangent; i < channel.values.size(); i += per_key) {
    const float* v = &channel.values[i];
    if (channel.property == Property::translation) keys.translations.add({v[0], v[1], v[2]});
    if (channel.property == Property::rotation) keys.rotations.add(glm::normalize(glm::dquat(v[3], v[0], v[1], v[2])));
  }
}

}  // namespace

std::vector<Pose> extreme_poses(const Model& model, std::size_t count) {
  std::vector<NodeKeys> keys(model.nodes.size());
  for (const Animation& animation : model.animations) {
    for (const Channel& channel : animation.channels) add_keys(channel, keys[channel.node]);
  }

  Model puppet{.nodes = model.nodes, .skins = model.skins};
  for (Node& node : puppet.nodes) std::ranges::fill(node.morph_weights, 0);
  std::vector<Pose> poses;
  while (poses.size() < count) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Transform& transform = puppet.nodes[i].rest;
      transform.translation = keys[i].translations.farthest_from(transform.translation);
      transform.rotation = keys[i].rotations.farthest_from(transform.rotation);
    }
    poses.push_back(pose_at(puppet, std::nullopt, 0));
  }
  return poses;
}

}  // namespace frusta::model
