#include "model/shapes/figure/body.h"

#include <algorithm>
#include <cmath>

namespace frusta::model::figure {
namespace {

using namespace joint;

constexpr bool crease = true;

/// Going down a tube, `joint` takes over between `y + blend` and `y - blend`.
struct Handover {
  Joint joint;
  float y;
  float blend;
};

Influence shared(Joint first, Joint second, float second_weight) {
  if (second_weight == 0 || second_weight == 1) return {{second_weight == 0 ? first : second, 0, 0, 0}, {1, 0, 0, 0}};
  return {{first, second, 0, 0}, {1 - second_weight, second_weight, 0, 0}};
}

auto chain(Joint top, std::vector<Handover> handovers = {}) {
  return [top, handovers = std::move(handovers)](const glm::vec3& position) {
    Joint upper = top;
    for (const auto& [lower, y, blend] : handovers) {
      if (position.y > y - blend) return shared(upper, lower, glm::smoothstep(-blend, blend, y - position.y));
      upper = lower;
    }
    return shared(upper, upper, 0);
  };
}

/// Widens a bare limb by `slack` down to a hem.
std::vector<Section> clothed(const std::vector<Section>& bare, float hem_y, float slack) {
  const auto below = std::ranges::find_if(bare, [&](const Section& section) { return section.centre.y < hem_y; });
  const Section& above = *std::prev(below);
  const float t = (above.centre.y - hem_y) / (above.centre.y - below->centre.y);
  const glm::vec3 centre = glm::mix(above.centre, below->centre, t);
  const glm::vec2 radius = glm::mix(above.radius, below->radius, t);

  std::vector<Section> sections;
  for (const Section& section : bare) {
    if (section.centre.y < hem_y + 0.02F) break;
    sections.push_back({section.centre, section.radius.x > 0 ? section.radius + slack : section.radius});
  }
  sections.push_back({centre + glm::vec3(0, 0.003F, 0), radius + 1.2F * slack, crease});
  sections.push_back({centre, radius, crease});
  sections.insert(sections.end(), below, bare.end());
  return sections;
}

std::vector<Section> ellipsoid(const glm::vec3& centre, const glm::vec3& radius, float lean_z = 0) {
  const auto at = [&](float height, float width) {
    return Section{centre + height * glm::vec3(0, radius.y, lean_z), width * glm::vec2(radius.x, radius.z)};
  };
  return {at(1, 0), at(0.6F, 0.8F), at(0, 1), at(-0.6F, 0.8F), at(-1, 0)};
}

Tube torso_of(const Build& build, const Clothes& clothes) {
  const float chest = (build.shoulders + build.waist) / 2 - 0.004F;
  const float belly = 0.7F * build.waist;
  return {.sections = {{{0, 1.54F, -0.008F}, glm::vec2(0.043F, 0.046F) * build.girth},
                       {{0, 1.47F, -0.014F}, glm::vec2(0.045F, 0.047F) * build.girth},
                       {{0, 1.446F, -0.014F}, {0.075F, 0.062F}},
                       {{0, 1.414F, -0.013F}, {build.shoulders - 0.018F, 0.076F}},
                       {{0, 1.36F, -0.006F}, {build.shoulders - 0.006F, 0.096F}},
                       {{0, 1.265F, 0.002F + build.bust}, {chest, 0.108F + 0.4F * build.bust}},
                       {{0, 1.18F, 0.004F}, {(chest + build.waist) / 2 - 0.002F, belly + 0.005F}},
                       {{0, 1.08F, 0.004F}, {build.waist, belly}},
                       {{0, clothes.shirt_y + 0.003F, -0.004F}, {build.hips + 0.006F, 0.113F}, crease},
                       {{0, clothes.shirt_y, -0.004F}, {build.hips - 0.006F, 0.102F}, crease},
                       {{0, 0.87F, -0.008F}, {build.hips - 0.03F, 0.09F}},
                       {{0, 0.8F, -0.004F}}},
          .chart = charts::torso,
          .influence = chain(head, {{neck, 1.52F, 0.02F},
                                    {spine2, 1.47F, 0.025F},
                                    {spine1, 1.27F, 0.055F},
                                    {spine, 1.16F, 0.055F},
                                    {hips, 1.05F, 0.055F}}),
          .squareness = 0.06F};
}

glm::vec3 with_hair(const Hair& hair, const glm::vec3& position, float angle) {
  const float covered = glm::smoothstep(-0.002F, 0.004F + 0.8F * hair.thickness, hair.depth(angle, position.y));
  if (covered == 0) return position;
  const glm::vec3 from_centre = position - glm::vec3(0, 1.63F, 0);
  float thickness = hair.thickness;
  if (hair.style == HairStyle::bob) thickness += 0.25F * std::max(0.0F, -from_centre.y);
  if (hair.style == HairStyle::quiff)
    thickness += 0.022F * glm::smoothstep(0.06F, 0.15F, from_centre.y + from_centre.z);
  // Below the ears hair hangs, so it stands off sideways.
  const glm::vec3 out(from_centre.x, std::max(from_centre.y, 0.3F * from_centre.y), from_centre.z);
  return position + glm::normalize(out) * (covered * thickness);
}

void add_head(std::vector<Tube>& tubes, const Hair& hair) {
  tubes.push_back({.sections = {{{0, 1.74F, -0.004F}},
                                {{0, 1.727F, -0.004F}, {0.046F, 0.052F}},
                                {{0, 1.69F, -0.003F}, {0.081F, 0.091F}},
                                {{0, 1.635F, -0.001F}, {0.094F, 0.105F}},
                                {{0, 1.575F, 0.006F}, {0.089F, 0.099F}},
                                {{0, 1.525F, 0.019F}, {0.07F, 0.081F}},
                                {{0, 1.494F, 0.038F}, {0.04F, 0.051F}},
                                {{0, 1.483F, 0.048F}}},
                   .chart = charts::head,
                   .influence = chain(head),
                   .sculpt = std::bind_front(with_hair, hair),
                   .squareness = 0.02F,
                   .detail = 1.9F});

  const auto add = [&](std::vector<Section> sections, const Chart& chart) {
    tubes.push_back({.sections = std::move(sections), .chart = chart, .influence = chain(head), .detail = 1.4F});
  };
  add(ellipsoid({0, 1.591F, 0.103F}, {0.014F, 0.02F, 0.016F}, -0.006F), charts::skin);
  if (hair.style != HairStyle::bob) {
    for (const Side side : sides) {
      add(ellipsoid({side.sign * 0.094F, 1.602F, -0.002F}, {0.011F, 0.026F, 0.016F}, -0.005F), charts::skin);
    }
  }
  if (hair.style == HairStyle::bun) add(ellipsoid({0, 1.735F, -0.085F}, {0.048F, 0.044F, 0.046F}), charts::hair);
  if (hair.style == HairStyle::ponytail) {
    tubes.push_back({.sections = {{{0, 1.712F, -0.118F}},
                                  {{0, 1.692F, -0.126F}, {0.026F, 0.034F}},
                                  {{0, 1.63F, -0.155F}, {0.036F, 0.034F}},
                                  {{0, 1.54F, -0.158F}, {0.027F, 0.025F}},
                                  {{0, 1.47F, -0.148F}, {0.011F, 0.011F}},
                                  {{0, 1.45F, -0.146F}}},
                     .chart = charts::hair,
                     .influence = chain(head, {{hair1, 1.68F, 0.02F}, {hair2, 1.57F, 0.05F}})});
  }
}

Tube arm_of(const Looks& looks, const Skeleton& skeleton, Side side) {
  const glm::vec3 top = skeleton[side[arm]].position;
  const glm::vec3 elbow = skeleton[side[fore_arm]].position;
  const glm::vec3 wrist = skeleton[side[hand]].position;
  const auto offset = [&](float out, float up) { return glm::vec3(side.sign * out, up, 0); };
  const auto thick = [&](float x, float z) { return glm::vec2(x, z) * looks.build.girth; };
  const std::vector<Section> bare{{top + offset(-0.022F, 0.047F)},
                                  {top + offset(-0.012F, 0.032F), thick(0.034F, 0.032F)},
                                  {top + offset(0, -0.012F), thick(0.046F, 0.048F)},
                                  {glm::mix(top, elbow, 0.48F), thick(0.04F, 0.044F)},
                                  {elbow + offset(-0.004F, 0.03F), thick(0.034F, 0.036F)},
                                  {elbow + offset(0.003F, -0.02F), thick(0.034F, 0.036F)},
                                  {glm::mix(elbow, wrist, 0.35F), thick(0.034F, 0.037F)},
                                  {wrist, thick(0.02F, 0.025F)},
                                  {wrist + offset(0.002F, -0.04F), {0.019F, 0.037F}},
                                  {wrist + offset(0.004F, -0.088F), {0.015F, 0.042F}},
                                  {wrist + offset(0.004F, -0.104F)}};
  return {
      .sections = clothed(bare, looks.clothes.sleeves_y, 0.006F),
      .chart = charts::arm,
      .influence = chain(side[shoulder],
                         {{side[arm], 1.4F, 0.04F}, {side[fore_arm], elbow.y, 0.045F}, {side[hand], wrist.y, 0.02F}})};
}

Tube finger_of(const Skeleton& skeleton, Side side, int which) {
  const glm::vec3 root = skeleton[side.finger(which, 0)].position;
  const glm::vec3 step = skeleton[side.finger(which, 1)].position - root;
  const glm::vec2 radius = which == 0 ? glm::vec2(0.012F, 0.014F) : glm::vec2(0.0105F);
  return {.sections = {{root - 0.3F * step, radius},
                       {root + 1.3F * step, radius},
                       {root + 2.65F * step, 0.85F * radius},
                       {root + 3.0F * step}},
          .chart = charts::skin,
          .influence = chain(side[hand], {{side.finger(which, 0), root.y, 0.01F},
                                          {side.finger(which, 1), root.y + step.y, 0.01F},
                                          {side.finger(which, 2), root.y + 2 * step.y, 0.01F}}),
          .detail = 0.75F};
}

Tube leg_of(const Looks& looks, const Skeleton& skeleton, Side side) {
  const glm::vec3 top = skeleton[side[up_leg]].position;
  const glm::vec3 knee = skeleton[side[leg]].position;
  const glm::vec3 ankle = skeleton[side[foot]].position;
  const auto offset = [&](float out, float up, float ahead) { return glm::vec3(side.sign * out, up, ahead); };
  const auto thick = [&](float x, float z) { return glm::vec2(x, z) * std::sqrt(looks.build.girth); };
  const float half_hips = looks.build.hips / 2;
  const std::vector<Section> bare{{top + offset(-0.018F, 0.06F, -0.004F), {half_hips - 0.016F, 0.07F}},
                                  {top + offset(-0.004F, -0.03F, -0.006F), {half_hips - 0.004F, 0.085F}},
                                  {top + offset(0.002F, -0.14F, 0), {half_hips - 0.007F, 0.08F}},
                                  {knee + offset(0, 0.1F, -0.002F), thick(0.057F, 0.061F)},
                                  {knee + offset(0, 0.02F, 0), thick(0.048F, 0.051F)},
                                  {knee + offset(0, -0.04F, -0.004F), thick(0.046F, 0.049F)},
                                  {knee + offset(0.002F, -0.14F, -0.018F), thick(0.048F, 0.054F)},
                                  {ankle + offset(0, 0.075F, 0), thick(0.033F, 0.037F)},
                                  {ankle + offset(0, -0.025F, 0), {0.029F, 0.034F}}};
  return {.sections = clothed(bare, looks.clothes.trousers_y, 0.009F),
          .chart = charts::leg,
          .influence =
              chain(hips, {{side[up_leg], 0.87F, 0.07F}, {side[leg], knee.y, 0.06F}, {side[foot], ankle.y, 0.025F}})};
}

Tube shoe_of(const Skeleton& skeleton, Side side) {
  const float x = skeleton[side[foot]].position.x;
  const float ball_z = skeleton[side[toe_base]].position.z;
  return {.sections = {{{x, 0.104F, -0.014F}, {0.024F, 0.028F}},
                       {{x, 0.098F, -0.008F}, {0.037F, 0.052F}},
                       {{x, 0.072F, 0.014F}, {0.042F, 0.08F}},
                       {{x, 0.05F, 0.047F}, {0.046F, 0.117F}},
                       {{x, 0.024F, 0.056F}, {0.05F, 0.13F}},
                       {{x, 0, 0.056F}, {0.049F, 0.127F}, crease},
                       {{x, 0, 0.056F}, {0.04F, 0.11F}, crease},
                       {{x, 0, 0.056F}}},
          .chart = charts::shoe,
          .influence =
              [=](const glm::vec3& position) {
                return shared(side[foot], side[toe_base], glm::smoothstep(-0.025F, 0.015F, position.z - ball_z));
              },
          .squareness = 0.08F};
}

}  // namespace

std::vector<Tube> body_of(const Looks& looks, const Skeleton& skeleton) {
  std::vector<Tube> tubes{torso_of(looks.build, looks.clothes)};
  add_head(tubes, looks.hair);
  for (const Side side : sides) {
    tubes.push_back(arm_of(looks, skeleton, side));
    for (int which = 0; which < 5; ++which) tubes.push_back(finger_of(skeleton, side, which));
    tubes.push_back(leg_of(looks, skeleton, side));
    tubes.push_back(shoe_of(skeleton, side));
  }
  return tubes;
}

}  // namespace frusta::model::figure
