#include <cmath>

#include "image/picture.h"
#include "scene/tables.h"

namespace frusta::scene {
namespace {

using core::Value;

constexpr core::Range fov_range{0.001, 179};

geometry::Size read_size(const Value& value) {
  const std::span<const Value> sides = value.list(2, "[width, height]");
  constexpr core::Range range{1, image::max_side};
  return {static_cast<int>(sides[0].whole(range)), static_cast<int>(sides[1].whole(range))};
}

double read_orbit(const Value& value) {
  const double seconds = value.number(signed_range);
  if (std::abs(seconds) < positive_range.min) value.refuse("a turn cannot take 0 seconds; a still camera has no orbit");
  return seconds;
}

void check_apart(const Value& position, const glm::dvec3& target) {
  if (read_point(position) == target) position.refuse("is the same as the target, so the camera has no direction");
}

/// A key takes the target and field of view that it leaves out from the camera.
CameraKey read_key(const Value& table, const Camera& camera) {
  table.allow_keys({"time", "position", "target", "fov_y"});
  const Value* fov = table.find("fov_y");
  const CameraKey key{
      .time_s = table.at("time").number({0, signed_range.max}),
      .position = read_point(table.at("position")),
      .target = camera.target && table.find("target") == nullptr ? *camera.target : read_point(table.at("target")),
      .fov_y_degrees = fov != nullptr ? fov->number(fov_range) : camera.fov_y_degrees.value_or(placed_fov_y_degrees)};
  check_apart(table.at("position"), key.target);
  return key;
}

std::vector<CameraKey> read_path(const Value& value, const Camera& camera) {
  std::vector<CameraKey> keys;
  for (const Value& table : value.tables()) {
    const CameraKey key = read_key(table, camera);
    if (!keys.empty() && key.time_s - keys.back().time_s < positive_range.min) {
      table.at("time").refuse("must be later than the key before, which is at {}", keys.back().time_s);
    }
    keys.push_back(key);
  }
  return keys;
}

}  // namespace

Camera read_camera(const Value& table) {
  table.allow_keys({"position", "target", "fov_y", "near", "far", "size", "orbit", "path"});
  refuse_both(table, "position", "path");
  refuse_both(table, "orbit", "path");

  Camera camera;
  if (const Value* value = table.find("size")) camera.size = read_size(*value);
  if (const Value* value = table.find("orbit")) camera.orbit_s = read_orbit(*value);
  if (const Value* value = table.find("position")) camera.position = read_point(*value);
  if (const Value* value = table.find("target")) camera.target = read_point(*value);
  if (const Value* value = table.find("fov_y")) camera.fov_y_degrees = value->number(fov_range);
  if (const Value* value = table.find("near")) camera.near_m = value->number(positive_range);
  if (const Value* value = table.find("far")) camera.far_m = value->number(positive_range);
  if (const Value* value = table.find("path")) camera.path = read_path(*value, camera);

  if (camera.position && camera.target) check_apart(table.at("position"), *camera.target);
  if (camera.near_m && camera.far_m && *camera.far_m <= *camera.near_m) {
    table.at("far").refuse("must be greater than near, which is {}", *camera.near_m);
  }
  return camera;
}

Spawn read_spawn(const Value& table) {
  table.allow_keys({"position", "target"});
  const Spawn spawn{read_point(table.at("position")), read_point(table.at("target"))};
  check_apart(table.at("position"), spawn.target);
  return spawn;
}

}  // namespace frusta::scene
