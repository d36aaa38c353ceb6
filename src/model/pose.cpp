// Samples animations by the rules of the glTF 2.0 specification, appendix C.

#include "model/pose.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace frusta::model {
namespace {

/// A moment between two keys of a channel. Outside the channel's range, and for steps, they are the same key.
struct Interval {
  std::size_t from = 0;
  std::size_t to = 0;
  double length_s = 0;
  double fraction = 0;
};

Interval interval_at(const Channel& channel, double time_s) {
  const std::vector<float>& times = channel.times_s;
  // Compared as a float, so that frame 3 at 30 a second is on a key at 0.1 s and not just before it.
  const std::size_t next = std::ranges::upper_bound(times, static_cast<float>(time_s)) - times.begin();
  if (next == 0) return {};
  const std::size_t last = next - 1;
  if (next == times.size() || channel.interpolation == Interpolation::step) return {last, last};
  const double length_s = double{times[next]} - times[last];
  return {last, next, length_s, std::clamp((time_s - times[last]) / length_s, 0.0, 1.0)};
}

/// One of the `width` numbers of the channel's value.
double sample(const Channel& channel, const Interval& at, std::size_t width, std::size_t component) {
  const auto element = [&](std::size_t index) -> double { return channel.values[index * width + component]; };
  const double t = at.fraction;
  if (channel.interpolation != Interpolation::cubic_spline) return std::lerp(element(at.from), element(at.to), t);

  const double start = element(3 * at.from + 1);
  const double end = element(3 * at.to + 1);
  const double leaving = at.length_s * element(3 * at.from + 2);
  const double arriving = at.length_s * element(3 * at.to);
  return std::lerp(start, end, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving);
}

glm::dvec3 sample_vector(const Channel& channel, const Interval& at) {
  return {sample(channel, at, 3, 0), sample(channel, at, 3, 1), sample(channel, at, 3, 2)};
}

glm::dquat sample_rotation(const Channel& channel, const Interval& at) {
  const auto by_components = [&](const Interval& where) {
    return glm::normalize(glm::dquat(sample(channel, where, 4, 3), sample(channel, where, 4, 0),
                                     sample(channel, where, 4, 1), sample(channel, where, 4, 2)));
  };
  if (channel.interpolation != Interpolation::linear) return by_components(at);
  return glm::slerp(by_components({at.from, at.from}), by_components({at.to, at.to}), at.fraction);
}

void apply(const Channel& channel, double time_s, Transform& transform, std::vector<float>& weights) {
  const Interval at = interval_at(channel, time_s);
  switch (channel.property) {
    case Property::translation:
      transform.translation = sample_vector(channel, at);
      break;
    case Property::rotation:
      transform.rotation = sample_rotation(channel, at);
      break;
    case Property::scale:
      transform.scale = sample_vector(channel, at);
      break;
    case Property::morph_weights:
      for (std::size_t i = 0; i < weights.size(); ++i) {
        weights[i] = static_cast<float>(sample(channel, at, weights.size(), i));
      }
      break;
  }
}

double looped_s(double time_s, double duration_s) {
  if (duration_s <= 0) return 0;
  const double rest_s = std::fmod(time_s, duration_s);
  return rest_s < 0 ? rest_s + duration_s : rest_s;
}

glm::dmat4 matrix_of(const Transform& transform) {
  glm::dmat4 matrix = glm::mat4_cast(glm::normalize(transform.rotation));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
  matrix[3] = glm::dvec4(transform.translation, 1);
  return matrix;
}

/// A pose with each node in its parent's space.
struct LocalPose {
  std::vector<Transform> transforms;
  std::vector<std::vector<float>> morph_weights;
};

LocalPose local_pose_at(const Model& model, const Moment& moment) {
  LocalPose pose;
  pose.transforms.reserve(model.nodes.size());
  pose.morph_weights.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    pose.transforms.push_back(node.rest);
    pose.morph_weights.push_back(node.morph_weights);
  }

  if (moment.animation) {
    const Animation& playing = model.animations.at(*moment.animation);
    const double local_s = looped_s(moment.time_s, playing.duration_s);
    for (const Channel& channel : playing.channels) {
      apply(channel, local_s, pose.transforms[channel.node], pose.morph_weights[channel.node]);
    }
  }
  return pose;
}

Pose in_model_space(const Model& model, LocalPose local) {
  Pose pose{.morph_weights = std::move(local.morph_weights)};
  pose.model_from_node.reserve(model.nodes.size());
  for (std::size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    const glm::dmat4 parent_from_node = node.matrix ? *node.matrix : matrix_of(local.transforms[i]);
    pose.model_from_node.push_back(node.parent ? pose.model_from_node[*node.parent] * parent_from_node
                                               : parent_from_node);
  }
  pose.skins.reserve(model.skins.size());
  for (const Skin& skin : model.skins) pose.skins.push_back(pose_skin(skin, pose.model_from_node));
  return pose;
}

}  // namespace

Pose pose_at(const Model& model, std::optional<std::uint32_t> animation, double time_s) {
  return in_model_space(model, local_pose_at(model, {animation, time_s}));
}

Pose pose_between(const Model& model, const Moment& from, const Moment& to, double share) {
  LocalPose pose = local_pose_at(model, share < 1 ? from : to);
  if (share <= 0 || share >= 1) return in_model_space(model, std::move(pose));

  const LocalPose end = local_pose_at(model, to);
  for (std::size_t i = 0; i < model.nodes.size(); ++i) {
    Transform& transform = pose.transforms[i];
    transform = {glm::mix(transform.translation, end.transforms[i].translation, share),
                 glm::slerp(transform.rotation, end.transforms[i].rotation, share),
                 glm::mix(transform.scale, end.transforms[i].scale, share)};
    std::ranges::transform(pose.morph_weights[i], end.morph_weights[i], pose.morph_weights[i].begin(),
                           [&](float first, float last) { return glm::mix(first, last, share); });
  }
  return in_model_space(model, std::move(pose));
}

}  // namespace frusta::model
