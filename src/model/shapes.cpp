#include "model/shapes.h"

#include "core/error.h"
#include "core/names.h"
#include "model/shapes/figure/figure.h"
#include "model/shapes/solids.h"

namespace frusta::model {
namespace {

constexpr std::uint32_t figure_triangles = 61666;
constexpr std::uint32_t sphere_triangles = 3968;
constexpr std::uint32_t most_triangles = 20'000'000;

}  // namespace

void check_shape(const Shape& shape) {
  if (!shape.triangles) return;
  const std::string_view name = core::name_of(shape.kind);
  if (shape.kind != ShapeKind::figure && shape.kind != ShapeKind::sphere) {
    throw core::InputError("a {} has a fixed number of triangles; only a figure and a sphere take one", name);
  }
  const std::uint32_t fewest = shape.kind == ShapeKind::figure ? figure::fewest_triangles : 8;
  if (*shape.triangles < fewest || *shape.triangles > most_triangles) {
    throw core::InputError("a {} has from {} to {} triangles, not {}", name, fewest, most_triangles, *shape.triangles);
  }
}

Model make_shape(const Shape& shape) {
  check_shape(shape);
  switch (shape.kind) {
    case ShapeKind::box:
      return shapes::make_box();
    case ShapeKind::sphere:
      return shapes::make_sphere(shape.triangles.value_or(sphere_triangles));
    case ShapeKind::plate:
      return shapes::make_plate();
    case ShapeKind::room:
      return shapes::make_room();
    case ShapeKind::figure:
      break;
  }
  return figure::make_figure(shape.triangles.value_or(figure_triangles), shape.variant);
}

}  // namespace frusta::model
