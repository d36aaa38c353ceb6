#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "model/formats/assimp/convert.h"

namespace frusta::model::formats::assimp {
namespace {

std::array<float, 3> numbers(const aiVector3D& v) { return {v.x, v.y, v.z}; }
std::array<float, 4> numbers(const aiQuaternion& q) { return {q.x, q.y, q.z, q.w}; }

template <class Key>
Channel convert_keys(std::uint32_t node, Property property, std::span<Key> keys, double ticks_per_s) {
  Channel channel{.node = node, .property = property};
  for (const Key& key : keys) {
    channel.times_s.push_back(static_cast<float>(key.mTime / ticks_per_s));
    for (const float number : numbers(key.mValue)) channel.values.push_back(number);
  }
  return channel;
}

/// Assimp spreads an FBX node's pivots and fixed turns over helper nodes above it. It then animates either the helpers,
/// or the node itself with keys that include them, as it does Mixamo's bones. For the latter, the helpers must go.
void absorb_helpers(std::vector<Node>& nodes, std::uint32_t index) {
  Node& node = nodes[index];
  const std::string helper_prefix = node.name + "_$AssimpFbx$_";
  for (auto above = node.parent; above && nodes[*above].name.starts_with(helper_prefix); above = nodes[*above].parent) {
    node.matrix = *std::exchange(nodes[*above].matrix, glm::dmat4(1)) * *node.matrix;
  }
}

/// Each of Assimp's keys holds only the targets that have a key of their own then; the others are interpolated.
Channel convert_morph_keys(std::uint32_t node, std::span<const aiMeshMorphKey> keys, double ticks_per_s, Draft& draft) {
  const std::size_t width = draft.model.nodes[node].morph_weights.size();
  draft.geometry_bytes.spend(keys.size(), width * sizeof(float));
  Channel channel{.node = node, .property = Property::morph_weights, .values = std::vector<float>(keys.size() * width)};
  const auto weight = [&](std::size_t key, std::size_t target) -> float& {
    return channel.values[key * width + target];
  };

  // For each target, the first key whose weight is still to be set.
  std::vector<std::size_t> next(width);
  for (std::size_t key = 0; key < keys.size(); ++key) {
    channel.times_s.push_back(static_cast<float>(keys[key].mTime / ticks_per_s));
    for (unsigned i = 0; i < keys[key].mNumValuesAndWeights; ++i) {
      const std::size_t target = keys[key].mValues[i];
      if (target >= width) continue;
      const std::size_t last = next[target] == 0 ? key : next[target] - 1;
      weight(key, target) = static_cast<float>(keys[key].mWeights[i]);
      for (std::size_t between = next[target]; between < key; ++between) {
        const double span = keys[key].mTime - keys[last].mTime;
        const double share = span > 0 ? (keys[between].mTime - keys[last].mTime) / span : 1;
        weight(between, target) = std::lerp(weight(last, target), weight(key, target), static_cast<float>(share));
      }
      next[target] = key + 1;
    }
  }
  for (std::size_t target = 0; target < width; ++target) {
    for (std::size_t key = next[target]; key != 0 && key < keys.size(); ++key)
      weight(key, target) = weight(key - 1, target);
  }
  return channel;
}

/// The nodes that draw morphed meshes for the file's node, whose name Assimp may follow with "*" and a number.
std::vector<std::uint32_t> morphed_nodes(std::string_view name, const NodesByName& nodes, const Model& model) {
  const auto owner = nodes.find(nodes.contains(name) ? name : name.substr(0, name.rfind('*')));
  std::vector<std::uint32_t> found;
  if (owner == nodes.end()) return found;
  for (std::uint32_t i = 0; i < model.nodes.size(); ++i) {
    if (model.nodes[i].parent == owner->second && !model.nodes[i].morph_weights.empty()) found.push_back(i);
  }
  return found;
}

}  // namespace

Animation convert_animation(const aiAnimation& source, const NodesByName& nodes, Draft& draft) {
  const double ticks_per_s = source.mTicksPerSecond > 0 ? source.mTicksPerSecond : 1;
  Animation animation{.name = std::string(text(source.mName))};
  std::vector<Channel>& channels = animation.channels;
  for (const aiNodeAnim* track : std::span(source.mChannels, source.mNumChannels)) {
    const auto found = nodes.find(text(track->mNodeName));
    if (found == nodes.end()) continue;
    const std::uint32_t node = found->second;
    absorb_helpers(draft.model.nodes, node);
    channels.push_back(convert_keys(node, Property::translation,
                                    std::span(track->mPositionKeys, track->mNumPositionKeys), ticks_per_s));
    channels.push_back(
        convert_keys(node, Property::rotation, std::span(track->mRotationKeys, track->mNumRotationKeys), ticks_per_s));
    channels.push_back(
        convert_keys(node, Property::scale, std::span(track->mScalingKeys, track->mNumScalingKeys), ticks_per_s));
  }
  for (const aiMeshMorphAnim* track : std::span(source.mMorphMeshChannels, source.mNumMorphMeshChannels)) {
    for (const std::uint32_t node : morphed_nodes(text(track->mName), nodes, draft.model)) {
      channels.push_back(convert_morph_keys(node, {track->mKeys, track->mNumKeys}, ticks_per_s, draft));
    }
  }
  return animation;
}

}  // namespace frusta::model::formats::assimp
