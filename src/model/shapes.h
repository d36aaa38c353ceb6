#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/model.h"

namespace frusta::model {

enum class ShapeKind : std::uint8_t { figure, box, sphere, plate, room };
constexpr auto names(ShapeKind) {
  return std::to_array<std::string_view>({"figure", "box", "sphere", "plate", "room"});
}

/// A model that Frusta makes itself.
struct Shape {
  ShapeKind kind = ShapeKind::box;
  /// For a figure, which has exactly this many, and a sphere. Each has a default.
  std::optional<std::uint32_t> triangles;
  /// Chooses a figure's build, clothes and gait.
  std::uint32_t variant = 0;

  auto operator<=>(const Shape&) const = default;
};

/// Throws InputError if the shape cannot have that many triangles.
void check_shape(const Shape& shape);

Model make_shape(const Shape& shape);

}  // namespace frusta::model
