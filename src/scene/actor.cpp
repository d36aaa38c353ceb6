#include "scene/actor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.h"
#include "model/deform.h"
#include "model/levels.h"
#include "model/load.h"

namespace frusta::scene {
namespace {

using Source = decltype(Placement::source);

/// All that the size of a model's bounds depends on.
struct Stance {
  glm::dmat3 turned_from_model{1};
  std::optional<std::uint32_t> animation;
  double time_s = 0;

  bool operator==(const Stance&) const = default;
};

/// A loaded model. It remembers its latest bounds, since the cells of a grid mostly stand alike.
struct Loaded {
  std::shared_ptr<const model::Model> model;
  std::optional<Stance> stance;
  geometry::Box bounds;
};

std::shared_ptr<const model::Model> load_source(const Source& source, Levels levels,
                                                std::vector<std::string>& warnings) {
  const auto* file = std::get_if<std::filesystem::path>(&source);
  model::Model model =
      file != nullptr ? model::load(*file, warnings) : model::make_shape(std::get<model::Shape>(source));
  if (levels == Levels::add) model::add_levels(model);
  return std::make_shared<const model::Model>(std::move(model));
}

std::string list_of_animations(const model::Model& model) {
  std::vector<std::string> entries;
  entries.reserve(model.animations.size());
  for (const model::Animation& animation : model.animations) {
    entries.push_back(animation.name.empty() ? fmt::to_string(entries.size())
                                             : fmt::format("{} {:?}", entries.size(), animation.name));
  }
  return entries.empty() ? "none" : fmt::to_string(fmt::join(entries, ", "));
}

std::optional<std::uint32_t> choose_animation(const model::Model& model, const Placement& placement) {
  const AnimationChoice& choice = placement.animation;
  const std::vector<model::Animation>& all = model.animations;
  if (std::holds_alternative<NoAnimation>(choice)) return std::nullopt;
  if (std::holds_alternative<FirstAnimation>(choice)) return all.empty() ? std::nullopt : std::optional(0U);

  const auto* name = std::get_if<std::string>(&choice);
  const std::size_t index = name != nullptr ? std::ranges::find(all, *name, &model::Animation::name) - all.begin()
                                            : std::get<std::uint32_t>(choice);
  if (index >= all.size()) {
    throw core::InputError("{}: {} has no animation {}; it has {}", placement.animation_heading, label_of(placement),
                           name != nullptr ? fmt::format("{:?}", *name) : fmt::to_string(index),
                           list_of_animations(model));
  }
  return static_cast<std::uint32_t>(index);
}

/// Leaves out vertices that nothing draws: primitives may share one list of them.
std::vector<bool> drawn_vertices(const model::Primitive& primitive) {
  std::vector<bool> drawn(primitive.positions.size());
  for (const std::uint32_t index : primitive.indices) drawn[index] = true;
  return drawn;
}

double scale_to_height(const Placement& placement, const geometry::Box& bounds) {
  if (!placement.height_m) return 1;
  // Rounding gives a flat model that was turned some height.
  if (bounds.empty() || bounds.size().y <= 1e-9 * glm::length(bounds.size())) {
    throw core::InputError("{}: {} is flat, so no scale gives it a height; use scale, or check up and rotation",
                           placement.height_heading, label_of(placement));
  }
  return *placement.height_m / bounds.size().y;
}

glm::dvec3 anchor_point(Anchor anchor, const geometry::Box& bounds) {
  if (anchor == Anchor::origin || bounds.empty()) return glm::dvec3(0);
  const glm::dvec3 middle = bounds.centre();
  return {middle.x, anchor == Anchor::bottom ? bounds.min.y : middle.y, middle.z};
}

Actor place(const Placement& placement, Loaded& loaded) {
  const std::optional<std::uint32_t> animation = choose_animation(*loaded.model, placement);
  const Stance stance{turned_from_model(placement), animation, animation ? placement.start_s : 0};
  if (loaded.stance != stance) {
    const model::Pose pose = model::pose_at(*loaded.model, stance.animation, stance.time_s);
    loaded.bounds = posed_bounds(*loaded.model, pose, glm::dmat4(stance.turned_from_model));
    loaded.stance = stance;
  }
  const geometry::Box& bounds = loaded.bounds;
  if (!bounds.empty() && !std::isfinite(glm::length(bounds.size()))) {
    throw core::InputError("{}: its transforms take vertices to infinity", label_of(placement));
  }

  const double scale = scale_to_height(placement, bounds);
  const glm::dvec3 offset = placement.position - scale * anchor_point(placement.anchor, bounds);
  glm::dmat4 world_from_model(scale * stance.turned_from_model);
  world_from_model[3] = glm::dvec4(offset, 1);
  return {.model = loaded.model,
          .finish = placement.finish,
          .world_from_model = world_from_model,
          .animation = animation,
          .start_s = placement.start_s,
          .speed = placement.speed,
          .bounds = {scale * bounds.min + offset, scale * bounds.max + offset}};
}

}  // namespace

model::Pose pose_at(const Actor& actor, double scene_time_s) {
  return model::pose_at(*actor.model, actor.animation, actor.start_s + actor.speed * scene_time_s);
}

geometry::Box posed_bounds(const model::Model& model, const model::Pose& pose, const glm::dmat4& box_from_model) {
  model::DeformedVertices deformed;
  geometry::Box bounds;
  for (const model::Part part : model::parts_of(model)) {
    const model::Primitive& primitive = model.primitives[part.primitive];
    const glm::dmat4 box_from_part = box_from_model * model::model_from_part(model, pose, part);
    const bool is_deformed = model::is_deformed(model, part);
    if (is_deformed) model::deform(model, pose, part, primitive.positions.size(), deformed);
    const std::vector<bool> drawn = drawn_vertices(primitive);
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      if (!drawn[i]) continue;
      const glm::vec4 position = is_deformed ? deformed.positions[i] : glm::vec4(primitive.positions[i], 1);
      bounds.add(glm::dvec3(box_from_part * glm::dvec4(position)));
    }
  }
  return bounds;
}

std::vector<Actor> load_actors(std::span<const Placement> placements, Levels levels,
                               std::vector<std::string>& warnings) {
  std::map<Source, Loaded> sources;
  std::vector<Actor> actors;
  actors.reserve(placements.size());
  for (const Placement& placement : placements) {
    Loaded& loaded = sources[placement.source];
    if (!loaded.model) loaded.model = load_source(placement.source, levels, warnings);
    actors.push_back(place(placement, loaded));
  }
  return actors;
}

}  // namespace frusta::scene
