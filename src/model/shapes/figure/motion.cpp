// The feet are placed on the floor and the legs follow by two-bone inverse kinematics; all else swings in sine waves.

#include "model/shapes/figure/motion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace frusta::model::figure {
namespace {

using namespace joint;

constexpr int keys_per_loop = 48;
/// The part of a walk's period for which a foot is on the floor.
constexpr double stance = 0.6;

/// One key of an animation. Turns are relative to the parent.
struct Posture {
  glm::dvec3 hips_position{0};
  std::vector<glm::dquat> turns = std::vector(joint::count, glm::dquat(1, 0, 0, 0));
};

struct FootPlace {
  glm::dvec3 ankle{0};
  /// Positive with the heel up.
  double pitch = 0;
  double toe_bend = 0;
};

double wave(double phase) { return std::cos(2 * std::numbers::pi * phase); }

/// Positive angles tip the top forwards, turn the front to the left, and lift the left side.
glm::dquat turn(double pitch, double yaw = 0, double roll = 0) { return {glm::dvec3(pitch, yaw, roll)}; }

glm::dvec3 rest(const Skeleton& skeleton, Joint which) { return {skeleton[which].position}; }

/// A foot on the floor that has rolled back onto its heel or forward onto its ball.
FootPlace rolled(const Skeleton& skeleton, Side side, double ahead, double pitch) {
  const glm::dvec3 ankle = rest(skeleton, side[foot]);
  const glm::dvec3 pivot = pitch > 0 ? rest(skeleton, side[toe_base]) : glm::dvec3(ankle.x, 0, -0.07);
  return {pivot + turn(pitch) * (ankle - pivot) + glm::dvec3(0, 0, ahead), pitch, std::max(pitch, 0.0)};
}

/// The heel strikes at phase 0.
FootPlace step_at(const Skeleton& skeleton, const Gait& gait, Side side, double phase) {
  const auto standing = [&](double at) {
    const double heel_off = std::max(0.0, (at - 0.3) / (stance - 0.3));
    const double pitch = 0.85 * heel_off * heel_off - 0.3 * (1 - glm::smoothstep(0.0, 0.12, at));
    return rolled(skeleton, side, gait.stride * (0.255 - at), pitch);
  };
  phase -= std::floor(phase);
  if (phase <= stance) return standing(phase);

  // A Hermite curve, which leaves and meets the floor at the speeds that the foot has there.
  const FootPlace from = standing(stance);
  const FootPlace to = standing(0);
  const glm::dvec3 leaving = (from.ankle - standing(stance - 0.01).ankle) * ((1 - stance) / 0.01);
  const glm::dvec3 arriving(0, -0.05, -gait.stride * (1 - stance) / 2);
  const double t = (phase - stance) / (1 - stance);
  const double eased = t * t * (3 - 2 * t);
  FootPlace swinging{glm::mix(from.ankle, to.ankle, eased) + t * (1 - t) * ((1 - t) * leaving - t * arriving),
                     glm::mix(from.pitch, to.pitch, eased) + 0.8 * t * (1 - t) * (1 - t),
                     from.toe_bend * (1 - glm::smoothstep(0.0, 0.6, t))};

  // The toes clear the floor.
  const glm::dvec3 toes = rest(skeleton, side[toe_end]) - rest(skeleton, side[toe_base]);
  const double toe_drop = std::max(0.0, toes.z * std::sin(swinging.pitch - swinging.toe_bend));
  const double touching = rolled(skeleton, side, 0, swinging.pitch).ankle.y + toe_drop;
  swinging.ankle.y = std::max(swinging.ankle.y, touching + 0.06 * t * (1 - t));
  return swinging;
}

glm::dvec3 hip_joint(const Skeleton& skeleton, const Posture& posture, Side side) {
  return posture.hips_position + posture.turns[hips] * (rest(skeleton, side[up_leg]) - rest(skeleton, hips));
}

void bend_leg(Posture& posture, const Skeleton& skeleton, Side side, const FootPlace& place) {
  const glm::dvec3 thigh = rest(skeleton, side[leg]) - rest(skeleton, side[up_leg]);
  const glm::dvec3 shin = rest(skeleton, side[foot]) - rest(skeleton, side[leg]);
  const glm::dvec3 reach = place.ankle - hip_joint(skeleton, posture, side);
  const glm::dvec3 down = glm::normalize(reach);
  const double along =
      (glm::dot(reach, reach) + glm::dot(thigh, thigh) - glm::dot(shin, shin)) / (2 * glm::length(reach));
  const double ahead = std::sqrt(std::max(0.0, glm::dot(thigh, thigh) - along * along));
  const glm::dvec3 knee = along * down + ahead * glm::normalize(glm::cross(down, glm::dvec3(1, 0, 0)));

  const glm::dquat thigh_turn(thigh, knee);
  const glm::dquat shin_turn(shin, reach - knee);
  posture.turns[side[up_leg]] = glm::conjugate(posture.turns[hips]) * thigh_turn;
  posture.turns[side[leg]] = glm::conjugate(thigh_turn) * shin_turn;
  posture.turns[side[foot]] = glm::conjugate(shin_turn) * turn(0, 0.1 * side.sign) * turn(place.pitch);
  posture.turns[side[toe_base]] = turn(-place.toe_bend);
}

/// Lowers the hips until both feet are within reach, and bends the legs.
void stand_on(Posture& posture, const Skeleton& skeleton, const std::array<FootPlace, 2>& feet) {
  const double leg_length = glm::distance(rest(skeleton, sides[0][up_leg]), rest(skeleton, sides[0][foot]));
  for (int i = 0; i < 2; ++i) {
    const glm::dvec3 up = hip_joint(skeleton, posture, sides[i]) - feet[i].ankle;
    posture.hips_position.y -= std::max(0.0, up.y - std::sqrt(leg_length * leg_length - up.x * up.x - up.z * up.z));
  }
  for (int i = 0; i < 2; ++i) bend_leg(posture, skeleton, sides[i], feet[i]);
}

void hang_arm(Posture& posture, Side side, double forward, double elbow_bend) {
  posture.turns[side[shoulder]] = turn(0, -0.12 * side.sign * forward);
  posture.turns[side[arm]] = turn(-forward, -0.15 * side.sign, 0.01 * side.sign);
  posture.turns[side[fore_arm]] = turn(-elbow_bend, 0, -0.06 * side.sign);
  posture.turns[side[hand]] = turn(-0.2 * forward, -0.15 * side.sign, -0.08 * side.sign);
  for (int which = 1; which < 5; ++which) {
    const glm::dquat curl = turn(0, 0, -side.sign * (0.24 + 0.05 * which));
    for (int knuckle = 0; knuckle < 3; ++knuckle) posture.turns[side.finger(which, knuckle)] = curl;
  }
}

Posture walking(const Skeleton& skeleton, const Gait& gait, double phase) {
  const double twist = 0.09 * wave(phase);
  const double sway = gait.hip_sway_rad * wave(phase - 0.17);
  const double bounce = wave(2 * (phase - 0.29));
  Posture posture;
  posture.hips_position = rest(skeleton, hips) + glm::dvec3(0.018 * wave(phase - 0.28), 0.014 * bounce - 0.016, 0);
  posture.turns[hips] = turn(0.02, -twist, sway);
  posture.turns[spine] = turn(0.01, 0.6 * twist, -0.7 * sway);
  posture.turns[spine1] = turn(0.008 * bounce, 0.7 * twist, -0.5 * sway);
  posture.turns[spine2] = turn(0, 0.6 * twist);
  posture.turns[neck] = turn(0, -0.5 * twist, 0.2 * sway);
  posture.turns[head] = turn(-0.03 - 0.012 * bounce, -0.3 * twist);
  posture.turns[hair1] = turn(0.06 + 0.05 * bounce, 0, 0.16 * wave(phase - 0.45));
  posture.turns[hair2] = turn(0, 0, 0.22 * wave(phase - 0.6));
  for (const Side side : sides) {
    const double swing = -side.sign * gait.arm_swing_rad;
    hang_arm(posture, side, swing * wave(phase - 0.02) - 0.07, gait.elbow_bend_rad + 0.55 * swing * wave(phase - 0.08));
  }
  stand_on(posture, skeleton,
           {step_at(skeleton, gait, sides[0], phase), step_at(skeleton, gait, sides[1], phase + 0.5)});
  return posture;
}

Posture idling(const Skeleton& skeleton, const Gait& gait, double phase) {
  const double shift = wave(phase);
  const double breath = wave(2 * phase);
  const double glance = 0.7 * wave(phase + 0.2) + 0.3 * wave(2 * phase + 0.4);
  Posture posture;
  posture.hips_position = rest(skeleton, hips) + glm::dvec3(0.022 * shift, -0.005, 0);
  posture.turns[hips] = turn(0, 0, 0.5 * gait.hip_sway_rad * shift);
  posture.turns[spine] = turn(0, 0.04 * glance, -0.6 * gait.hip_sway_rad * shift);
  posture.turns[spine2] = turn(0.015 * breath, 0.04 * glance);
  posture.turns[neck] = turn(-0.01 * breath, 0.1 * glance);
  posture.turns[head] = turn(0, 0.2 * glance, 0.03 * shift);
  for (const Side side : sides) hang_arm(posture, side, 0.02 * breath - 0.02, 0.6 * gait.elbow_bend_rad);
  stand_on(posture, skeleton, {rolled(skeleton, sides[0], 0.02, 0), rolled(skeleton, sides[1], -0.02, 0)});
  return posture;
}

/// A joint that never moves needs one key, and one that stays at rest none.
void add_turns(Animation& animation, const std::vector<Posture>& keys, const std::vector<float>& times_s, Joint which,
               std::uint32_t node) {
  const glm::dquat& first = keys.front().turns[which];
  const bool still = std::ranges::all_of(keys, [&](const Posture& key) { return key.turns[which] == first; });
  if (still && first == glm::dquat(1, 0, 0, 0)) return;
  Channel channel{.node = node, .property = Property::rotation, .times_s = still ? std::vector{0.0F} : times_s};
  for (std::size_t i = 0; i < channel.times_s.size(); ++i) {
    const glm::quat value(keys[i].turns[which]);
    channel.values.insert(channel.values.end(), {value.x, value.y, value.z, value.w});
  }
  animation.channels.push_back(std::move(channel));
}

template <class PostureAt>
Animation looping(std::string name, float period_s, const Skin& skin, PostureAt posture_at) {
  std::vector<Posture> keys;
  Channel travel{.node = skin.joints[hips], .property = Property::translation};
  for (int i = 0; i <= keys_per_loop; ++i) {
    keys.push_back(posture_at(static_cast<double>(i % keys_per_loop) / keys_per_loop));
    const glm::vec3 position(keys.back().hips_position);
    travel.times_s.push_back(period_s * (static_cast<float>(i) / keys_per_loop));
    travel.values.insert(travel.values.end(), {position.x, position.y, position.z});
  }
  Animation animation{std::move(name), {travel}, period_s};
  for (Joint which = 0; which < joint::count; ++which) {
    add_turns(animation, keys, travel.times_s, which, skin.joints[which]);
  }
  return animation;
}

}  // namespace

Animation walk(const Skeleton& skeleton, const Gait& gait, const Skin& skin) {
  return looping("walk", gait.period_s, skin,
                 [&](double phase) { return walking(skeleton, gait, phase + gait.phase); });
}

Animation idle(const Skeleton& skeleton, const Gait& gait, const Skin& skin) {
  return looping("idle", 7 * gait.period_s, skin,
                 [&](double phase) { return idling(skeleton, gait, phase + gait.phase); });
}

}  // namespace frusta::model::figure
