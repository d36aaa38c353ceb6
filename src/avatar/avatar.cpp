#include "avatar/avatar.h"

#include <glm/gtc/matrix_transform.hpp>

#include <utility>

#include "avatar/figure.h"
#include "avatar/pack.h"
#include "model/hull.h"
#include "model/levels.h"

namespace frusta::avatar {
namespace {

scene::Actor actor_of(Figure figure) {
  scene::Actor actor{.model = std::make_shared<const model::Model>(std::move(figure.model)),
                     .world_from_model = figure.origin_from_model,
                     .speed = 1 / figure.walk_m_per_s};
  actor.animation = animation_named(*actor.model, "idle");
  actor.bounds = scene::posed_bounds(*actor.model, scene::pose_at(actor, 0), actor.world_from_model);
  return actor;
}

}  // namespace

scene::Actor default_avatar(std::uint32_t variant, scene::Levels levels) {
  Figure figure = built_in_figure(variant);
  if (levels == scene::Levels::add) model::add_levels(figure.model);
  return actor_of(std::move(figure));
}

scene::Actor uploaded_avatar(core::ByteSpan converted) { return actor_of(unpack(converted)); }

model::Pose pose_of(const scene::Actor& actor, const Gait& gait, double scene_time_s) {
  const model::Model& model = *actor.model;
  const model::Moment idle{animation_named(model, "idle"), actor.start_s + scene_time_s};
  const model::Moment walk{animation_named(model, "walk"), actor.speed * gait.walk_s};
  return model::pose_between(model, idle, walk, walk.animation ? gait.walk_share : 0);
}

geometry::Box reach_of(const scene::Actor& actor) {
  constexpr int moments = 32;
  constexpr double between_moments_m = 0.1;
  double longest_s = 0;
  for (const model::Animation& animation : actor.model->animations)
    longest_s = std::max(longest_s, animation.duration_s);

  const model::Hull hull(*actor.model);
  geometry::Box reach;
  for (int i = 0; i < 2 * moments; ++i) {
    const double time_s = longest_s * (i % moments) / moments;
    const Gait gait{.walk_s = time_s / actor.speed, .walk_share = i < moments ? 0.0 : 1.0};
    for (const glm::dvec3& point : hull.points(pose_of(actor, gait, time_s))) {
      const glm::dvec3 placed = actor.world_from_model * glm::dvec4(point, 1);
      const double radius = std::hypot(placed.x, placed.z);
      reach.add(geometry::Box{{-radius, placed.y, -radius}, {radius, placed.y, radius}});
    }
  }
  return {reach.min - between_moments_m, reach.max + between_moments_m};
}

glm::dmat4 world_from_origin(const Gait& gait) {
  const glm::dmat4 placed = glm::rotate(glm::translate(glm::dmat4(1), gait.feet), gait.heading_rad, {0, 1, 0});
  return glm::scale(placed, glm::dvec3(gait.scale));
}

}  // namespace frusta::avatar
