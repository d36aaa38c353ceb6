#include "scene/camera.h"

#include <glm/gtc/constants.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace frusta::scene {
namespace {

constexpr double automatic_elevation_degrees = 15;
/// The picture is this much wider than the bounds, which are those of the first moment only.
constexpr double framing_margin = 1.1;
constexpr double usual_near_m = 0.1;
constexpr double usual_far_m = 1000;

/// One number of the path's keys, on Fritsch and Butland's monotone cubic: it is smooth, and between two keys it
/// never leaves their range. `first` is the key before the time, and not the last.
template <class Get>
double interpolate(std::span<const CameraKey> keys, std::size_t first, double time_s, Get get) {
  const auto length = [&](std::size_t i) { return keys[i + 1].time_s - keys[i].time_s; };
  const auto secant = [&](std::size_t i) { return (get(keys[i + 1]) - get(keys[i])) / length(i); };
  const auto slope = [&](std::size_t i) {
    if (i == 0 || i + 1 == keys.size()) return secant(first);
    if (secant(i - 1) * secant(i) <= 0) return 0.0;
    const double weight = (1 + length(i) / (length(i - 1) + length(i))) / 3;
    return 1 / (weight / secant(i - 1) + (1 - weight) / secant(i));
  };
  const double t = (time_s - keys[first].time_s) / length(first);
  const double rise = t * (3 - 2 * t) * secant(first) + (1 - t) * ((1 - t) * slope(first) - t * slope(first + 1));
  return get(keys[first]) + t * length(first) * rise;
}

CameraKey along_path(std::span<const CameraKey> keys, double time_s) {
  const auto next = std::ranges::upper_bound(keys, time_s, {}, &CameraKey::time_s);
  if (next == keys.begin()) return keys.front();
  if (next == keys.end()) return keys.back();
  const std::size_t first = next - keys.begin() - 1;
  CameraKey key{.time_s = time_s};
  for (int axis = 0; axis < 3; ++axis) {
    key.position[axis] = interpolate(keys, first, time_s, [&](const CameraKey& k) { return k.position[axis]; });
    key.target[axis] = interpolate(keys, first, time_s, [&](const CameraKey& k) { return k.target[axis]; });
  }
  key.fov_y_degrees = interpolate(keys, first, time_s, [](const CameraKey& k) { return k.fov_y_degrees; });
  return key;
}

/// The nearest place in front of the target, and a little above, that sees all the bounds: from every side, if the
/// camera orbits.
glm::dvec3 framing_position(const geometry::Box& bounds, const glm::dvec3& target, const geometry::Tangents& tangents,
                            bool orbits) {
  const glm::dvec3 low = bounds.min - target;
  const glm::dvec3 high = bounds.max - target;
  const double radius = std::hypot(std::max(-low.x, high.x), std::max(-low.z, high.z));
  // How far along a direction the box reaches, or the cylinder that it sweeps.
  const auto reach = [&](const glm::dvec3& direction) {
    const glm::dvec3 terms = glm::max(direction * low, direction * high);
    return terms.y + (orbits ? radius * std::hypot(direction.x, direction.z) : terms.x + terms.z);
  };
  const double elevation = glm::radians(automatic_elevation_degrees);
  const glm::dvec3 back(0, std::sin(elevation), std::cos(elevation));
  const glm::dvec3 right = glm::dvec3(1, 0, 0) * framing_margin / tangents.right;
  const glm::dvec3 up = glm::dvec3(0, back.z, -back.y) * framing_margin / tangents.up;
  // A point is inside one side of the frustum if its depth is at least its offset over that side's tangent.
  return target + back * std::max({reach(back + right), reach(back - right), reach(back + up), reach(back - up)});
}

CameraKey around_target(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s) {
  CameraKey key{.time_s = time_s, .target = camera.target.value_or(bounds.centre())};
  key.fov_y_degrees = camera.fov_y_degrees.value_or(camera.position ? placed_fov_y_degrees : automatic_fov_y_degrees);
  key.position = camera.position ? *camera.position
                                 : framing_position(bounds, key.target, geometry::tangents_of(key.fov_y_degrees, size),
                                                    camera.orbit_s.has_value());
  if (camera.orbit_s) {
    const double angle = glm::two_pi<double>() * std::fmod(time_s / *camera.orbit_s, 1.0);
    key.position = key.target + glm::angleAxis(angle, glm::dvec3(0, 1, 0)) * (key.position - key.target);
  }
  return key;
}

void set_near_and_far(geometry::View& view, const Camera& camera, const geometry::Box& bounds) {
  const double gap = glm::distance(view.position, glm::clamp(view.position, bounds.min, bounds.max));
  const double nearest_depth = gap / std::hypot(1.0, view.tangents.right, view.tangents.up);
  // Where the camera is at or inside the bounds, only the scene's size gives a scale.
  const double safe_near = std::max(nearest_depth / 2, glm::length(bounds.size()) / 100);
  const double safe_far = 2 * glm::length(glm::max(view.position - bounds.min, bounds.max - view.position));

  const bool placed = camera.position || !camera.path.empty();
  view.near_m = camera.near_m.value_or(placed ? std::min(usual_near_m, safe_near) : safe_near / 10);
  view.far_m = camera.far_m.value_or(placed ? std::max(usual_far_m, safe_far) : safe_far * 10);
  if (!camera.near_m) view.near_m = std::min(view.near_m, view.far_m / 2);
  if (!camera.far_m) view.far_m = std::max(view.far_m, view.near_m * 2);
}

}  // namespace

geometry::Box with_some_size(const geometry::Box& bounds) {
  if (!bounds.empty() && glm::length(bounds.size()) > 0) return bounds;
  const glm::dvec3 centre = bounds.empty() ? glm::dvec3(0) : bounds.min;
  return {centre - 0.5, centre + 0.5};
}

double duration_s(const Camera& camera) {
  return camera.path.size() > 1 ? camera.path.back().time_s : std::abs(camera.orbit_s.value_or(0));
}

CameraKey key_at(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s) {
  return camera.path.empty() ? around_target(camera, with_some_size(bounds), size, time_s)
                             : along_path(camera.path, time_s);
}

geometry::View view_at(const Camera& camera, const geometry::Box& bounds, geometry::Size size, double time_s) {
  const CameraKey key = key_at(camera, bounds, size, time_s);
  geometry::View view{
      .position = key.position, .tangents = geometry::tangents_of(key.fov_y_degrees, size), .size = size};
  // A camera at the very centre of a room, or one whose path crosses its target, keeps looking along -Z.
  if (glm::distance(key.position, key.target) > 0) view.orientation = geometry::looking_at(key.position, key.target);
  set_near_and_far(view, camera, with_some_size(bounds));
  return view;
}

}  // namespace frusta::scene
