#include "model/shapes/figure/skeleton.h"

#include <fmt/core.h>

namespace frusta::model::figure {
namespace {

using namespace joint;

void add_side(Skeleton& skeleton, const Build& build, Side side) {
  const auto add = [&](Joint added, std::string_view name, Joint parent, const glm::vec3& on_left) {
    skeleton[added] = {fmt::format("{}{}", side.sign > 0 ? "Left" : "Right", name), parent,
                       on_left * glm::vec3(side.sign, 1, 1)};
  };
  add(side[eye], "Eye", head, {0.04F, 1.622F, 0.09F});

  const float leg_x = build.hips / 2;
  add(side[up_leg], "UpLeg", hips, {leg_x, 0.91F, 0});
  add(side[leg], "Leg", side[up_leg], {leg_x + 0.006F, 0.49F, 0.008F});
  add(side[foot], "Foot", side[leg], {leg_x + 0.01F, 0.085F, -0.015F});
  add(side[toe_base], "ToeBase", side[foot], {leg_x + 0.01F, 0.012F, 0.105F});
  add(side[toe_end], "Toe_End", side[toe_base], {leg_x + 0.01F, 0.012F, 0.185F});

  const glm::vec3 wrist(build.shoulders + 0.075F, 0.885F, 0);
  add(side[shoulder], "Shoulder", spine2, {0.04F, 1.41F, -0.01F});
  add(side[arm], "Arm", side[shoulder], {build.shoulders, 1.375F, -0.012F});
  add(side[fore_arm], "ForeArm", side[arm], {build.shoulders + 0.045F, 1.12F, -0.02F});
  add(side[hand], "Hand", side[fore_arm], wrist);

  struct Finger {
    std::string_view name;
    glm::vec3 from_wrist;
    glm::vec3 step;
  };
  const std::array<Finger, 5> hand_of{{{"Thumb", {-0.002F, -0.025F, 0.016F}, {-0.006F, -0.026F, 0.017F}},
                                       {"Index", {0.004F, -0.088F, 0.029F}, {0, -0.027F, 0.002F}},
                                       {"Middle", {0.005F, -0.09F, 0.01F}, {0, -0.029F, 0.0005F}},
                                       {"Ring", {0.004F, -0.088F, -0.01F}, {0, -0.027F, -0.001F}},
                                       {"Pinky", {0.003F, -0.084F, -0.028F}, {0, -0.022F, -0.002F}}}};
  for (int which = 0; which < 5; ++which) {
    const Finger& finger = hand_of[which];
    for (int knuckle = 0; knuckle < 3; ++knuckle) {
      add(side.finger(which, knuckle), fmt::format("Hand{}{}", finger.name, knuckle + 1),
          knuckle == 0 ? side[hand] : side.finger(which, knuckle - 1),
          wrist + finger.from_wrist + static_cast<float>(knuckle) * finger.step);
    }
  }
}

}  // namespace

Skeleton skeleton_of(const Build& build) {
  Skeleton skeleton{{{"Hips", std::nullopt, {0, 0.95F, 0}},
                     {"Spine", hips, {0, 1.05F, -0.01F}},
                     {"Spine1", spine, {0, 1.16F, -0.01F}},
                     {"Spine2", spine1, {0, 1.27F, -0.01F}},
                     {"Neck", spine2, {0, 1.455F, -0.015F}},
                     {"Head", neck, {0, 1.53F, -0.005F}},
                     {"HeadTop_End", head, {0, 1.74F, 0}},
                     {"Hair1", head, {0, 1.68F, -0.12F}},
                     {"Hair2", hair1, {0, 1.57F, -0.16F}}}};
  for (const Side side : sides) add_side(skeleton, build, side);
  return skeleton;
}

}  // namespace frusta::model::figure
