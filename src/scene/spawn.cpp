#include "scene/spawn.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "model/shapes/figure/looks.h"
#include "model/shapes/figure/skeleton.h"

namespace frusta::scene {
namespace {

// For a figure of scale 1.
constexpr double eye_height_m = 1.62;
constexpr double walk_m_per_s = 1.5;
constexpr double gap_m = 1;
constexpr double near_m = 0.1;
constexpr double far_m = 1000;

/// Where someone starts, and with what.
struct Post {
  Spawn spawn;
  double floor_y_m = 0;
  double scale = 1;
  std::optional<std::uint16_t> seat;
};

Post seat_post(const Scene& scene, std::uint16_t seat) {
  namespace figure = model::figure;
  const Placement& placement = scene.models[seat];
  const figure::Build build = figure::looks_of(std::get<model::Shape>(placement.source).variant).build;
  const figure::Skeleton skeleton = figure::skeleton_of(build);
  const double own_height_m = build.scale * skeleton[figure::joint::head_top].position.y;
  const double own_eye_m = build.scale * skeleton[figure::sides[0][figure::joint::eye]].position.y;
  const double scale = placement.height_m ? *placement.height_m / own_height_m : std::abs(placement.scale.y);

  glm::dvec3 feet = placement.position;
  if (placement.anchor == Anchor::middle) feet.y -= scale * own_height_m / 2;
  const glm::dvec3 eye = feet + glm::dvec3(0, scale * own_eye_m, 0);
  const glm::dvec3 ahead = glm::normalize(turned_from_model(placement)[2]);
  return {{eye, eye + ahead * (scale * far_m)}, scene.floor_y_m.value_or(feet.y), scale, seat};
}

std::vector<std::uint16_t> seats_from_outside(std::span<const Placement> models) {
  std::vector<std::uint16_t> seats;
  geometry::Box box;
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (!models[i].is_seat) continue;
    seats.push_back(i);
    box.add(models[i].position);
  }
  if (seats.empty() || box.min == box.max) return seats;
  // In coarse steps, so that rounding does not decide between seats that are equally far out.
  const double step_m = glm::length(box.size()) / 1e6;
  std::ranges::sort(seats, {}, [&](std::uint16_t seat) {
    return std::pair(-std::llround(glm::distance(models[seat].position, box.centre()) / step_m), seat);
  });
  return seats;
}

/// A scene file is in metres, and people shrink only to fit into it.
double scale_in(const geometry::Box& bounds) { return std::min(1.0, glm::length(bounds.size())); }

/// One model's units are unknown, so there the figures are as large as makes the camera their eye.
Post camera_post(const Scene& scene, const geometry::Box& bounds, const CameraKey& key) {
  const Spawn spawn{key.position, key.target};
  if (scene.is_one_file) return {spawn, bounds.min.y, (key.position.y - bounds.min.y) / eye_height_m};
  return {spawn, scene.floor_y_m.value_or(0), scale_in(bounds)};
}

/// Cell 0 and up of rows that fill the half plane behind someone, nearest first: to the right, and back.
glm::dvec2 cell_behind(int cell) {
  int ring = 1;
  for (; cell >= 4 * ring + 1; ++ring) cell -= 4 * ring + 1;
  const int along = cell / 2;
  const int row = std::min(along, ring);
  const double right = (cell % 2 == 0 ? 1 : -1) * std::min(ring, 2 * ring - along);
  // Every other row looks through the gaps of the one before it.
  return {right + (row % 2 == 1 ? 0.5 : 0), row};
}

glm::dquat orientation_of(const Spawn& spawn) {
  return spawn.position == spawn.target ? glm::dquat(1, 0, 0, 0) : geometry::looking_at(spawn.position, spawn.target);
}

Post moved_to(Post post, int cell) {
  const glm::dvec3 right = orientation_of(post.spawn) * glm::dvec3(1, 0, 0);
  const glm::dvec2 offset = cell_behind(cell) * (gap_m * post.scale);
  post.spawn.position += offset.x * right + offset.y * glm::cross(right, glm::dvec3(0, 1, 0));
  post.seat.reset();
  return post;
}

bool overlap(const Post& a, const Post& b) {
  const glm::dvec3 between = a.spawn.position - b.spawn.position;
  return std::hypot(between.x, between.z) < 0.9 * gap_m * std::min(a.scale, b.scale);
}

/// Gives each of the posts from `first_host` on a neighbour in turn, until there is one for `place`.
Post post_at(std::vector<Post> posts, std::size_t first_host, std::size_t place) {
  const std::size_t hosts = posts.size() - first_host;
  // Ends the search in a scene so far from the origin that a step aside is lost in rounding.
  const std::size_t most_tries = 64 * (place + 1);
  for (std::size_t tried = 0; posts.size() <= place && tried < most_tries; ++tried) {
    const Post next = moved_to(posts[first_host + tried % hosts], static_cast<int>(tried / hosts));
    if (std::ranges::none_of(posts, [&](const Post& taken) { return overlap(taken, next); })) posts.push_back(next);
  }
  return posts[std::min(place, posts.size() - 1)];
}

/// Someone who starts high above the floor, or far outside the scene, has farther to go.
double speed_of(const Post& post, const geometry::Box& bounds) {
  const glm::dvec3& eye = post.spawn.position;
  const double above_m = std::min(eye.y - post.floor_y_m, glm::length(bounds.size()));
  const double outside_m = glm::distance(eye, glm::clamp(eye, bounds.min, bounds.max));
  return walk_m_per_s * std::max({post.scale, above_m / eye_height_m, outside_m / 10});
}

Start start_at(const Post& post, const geometry::Box& bounds, double fov_y_degrees) {
  const glm::dvec3& eye = post.spawn.position;
  const double farthest_m = glm::length(glm::max(eye - bounds.min, bounds.max - eye));
  return {.view = {.position = eye,
                   .orientation = orientation_of(post.spawn),
                   .tangents = geometry::tangents_of(fov_y_degrees, {1, 1}),
                   .near_m = near_m * post.scale,
                   .far_m = std::max(far_m * post.scale, 10 * farthest_m)},
          .fov_y_degrees = fov_y_degrees,
          .walk_m_per_s = speed_of(post, bounds),
          .floor_y_m = post.floor_y_m,
          .seat = post.seat,
          .figure_scale = post.scale};
}

Start start_by_camera(const Scene& scene, const geometry::Box& bounds, std::uint32_t place) {
  const Camera& camera = scene.camera;
  const geometry::Size size = camera.size.value_or(geometry::Size{1, 1});
  const CameraKey key = key_at(camera, bounds, size, 0);
  Start start = start_at(post_at({camera_post(scene, bounds, key)}, 0, place), bounds, key.fov_y_degrees);
  // Whatever the camera sees, they see too.
  const geometry::View seen = view_at(camera, bounds, size, 0);
  start.view.near_m = camera.near_m.value_or(std::min(start.view.near_m, seen.near_m));
  start.view.far_m = camera.far_m.value_or(std::max(start.view.far_m, seen.far_m));
  return start;
}

}  // namespace

Start start_of(const Scene& scene, const geometry::Box& bounds, std::uint32_t place) {
  const geometry::Box box = with_some_size(bounds);
  const std::vector<std::uint16_t> seats = seats_from_outside(scene.models);
  if (seats.empty() && scene.spawns.empty()) return start_by_camera(scene, box, place);
  if (place < seats.size()) return start_at(seat_post(scene, seats[place]), box, placed_fov_y_degrees);

  std::vector<Post> posts;
  posts.reserve(place + 1);
  for (const std::uint16_t seat : seats) posts.push_back(seat_post(scene, seat));
  for (const Spawn& spawn : scene.spawns) posts.push_back({spawn, scene.floor_y_m.value_or(0), scale_in(box)});
  const std::size_t first_host = scene.spawns.empty() ? 0 : seats.size();
  return start_at(post_at(std::move(posts), first_host, place), box, placed_fov_y_degrees);
}

}  // namespace frusta::scene
