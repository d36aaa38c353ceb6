#include "geometry/sub_frustum.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/box.h"

namespace frusta::geometry {
namespace {

/// Room for the rounding of vertices to floats, as a share of their distance.
constexpr double depth_slack = 1e-6;

/// Inside is where the dot product with (x, y, z, 1) is not negative.
using Plane = glm::dvec4;
using Polygon = std::vector<glm::dvec3>;

glm::dvec3 transformed(const glm::dmat4& matrix, const glm::dvec3& point) { return matrix * glm::dvec4(point, 1); }

std::array<Plane, 6> planes_of(const View& view) {
  const Tangents& t = view.tangents;
  return {{{0, 0, -1, -view.near_m},
           {0, 0, 1, view.far_m},
           {1, 0, t.left, 0},
           {-1, 0, -t.right, 0},
           {0, 1, t.down, 0},
           {0, -1, -t.up, 0}}};
}

/// One step of Sutherland and Hodgman's method.
Polygon clipped(const Polygon& polygon, const Plane& plane) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const glm::dvec3& a = polygon[i];
    const glm::dvec3& b = polygon[(i + 1) % polygon.size()];
    const double a_side = glm::dot(plane, glm::dvec4(a, 1));
    const double b_side = glm::dot(plane, glm::dvec4(b, 1));
    if (a_side >= 0) kept.push_back(a);
    if ((a_side >= 0) != (b_side >= 0)) kept.push_back(glm::mix(a, b, a_side / (a_side - b_side)));
  }
  return kept;
}

/// From view space to pixels and distance.
glm::dvec3 on_screen(const View& view, const glm::dvec3& point) {
  const Tangents& t = view.tangents;
  const double distance = -point.z;
  return {(point.x / distance - t.left) / (t.right - t.left) * view.size.width,
          (t.up - point.y / distance) / (t.up - t.down) * view.size.height, distance};
}

Box whole_screen(const View& view) { return {{0, 0, view.near_m}, {view.size.width, view.size.height, view.far_m}}; }

Box overlap(const Box& a, const Box& b) {
  const Box both{glm::max(a.min, b.min), glm::min(a.max, b.max)};
  return glm::any(glm::greaterThan(both.min, both.max)) ? Box{} : both;
}

/// The corners of a box's overlap with the frustum lie on its clipped faces, or are the frustum's own.
Box screen_bounds_of_clipped(const Box& box, const glm::dmat4& view_from_box, const View& view) {
  constexpr std::array<std::array<int, 4>, 6> faces{
      {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}}};
  Box bounds;
  for (const auto& face : faces) {
    Polygon polygon;
    for (const int corner : face) polygon.push_back(transformed(view_from_box, box.corner(corner)));
    for (const Plane& plane : planes_of(view)) polygon = clipped(polygon, plane);
    for (const glm::dvec3& point : polygon) bounds.add(on_screen(view, point));
  }

  const glm::dmat4 box_from_view = glm::inverse(view_from_box);
  const Tangents& t = view.tangents;
  const Box frustum{{t.left, t.down, view.near_m}, {t.right, t.up, view.far_m}};
  for (int i = 0; i < 8; ++i) {
    const glm::dvec3 corner = glm::dvec3(frustum.corner(i).x, frustum.corner(i).y, -1) * frustum.corner(i).z;
    const glm::dvec3 in_box = transformed(box_from_view, corner);
    if (glm::clamp(in_box, box.min, box.max) == in_box) bounds.add(on_screen(view, corner));
  }
  return bounds;
}

Box screen_bounds(std::span<const glm::dvec3> points, const glm::dmat4& view_from_points, const View& view) {
  const Box screen = whole_screen(view);
  Box projected;
  for (const glm::dvec3& point : points) {
    const glm::dvec3 in_view = transformed(view_from_points, point);
    if (-in_view.z < view.near_m) {  // A hull that reaches the camera has no bounded projection.
      projected = screen;
      break;
    }
    projected.add(on_screen(view, in_view));
  }
  const Box visible = overlap(projected, screen);
  const bool wholly_inside = visible.min == projected.min && visible.max == projected.max && visible.min != screen.min;
  if (visible.empty() || wholly_inside) return visible;

  Box of_box = screen_bounds_of_clipped(box_around(points), view_from_points, view);
  const glm::dvec3 rounding(1e-6, 1e-6, of_box.max.z * 1e-12);
  if (!of_box.empty()) of_box = {of_box.min - rounding, of_box.max + rounding};
  return overlap(visible, of_box);
}

}  // namespace

std::optional<SubFrustum> fit_around(std::span<const glm::dvec3> points, const glm::dmat4& view_from_points,
                                     const View& view, double margin_px) {
  const Box bounds = screen_bounds(points, view_from_points, view);
  if (bounds.empty()) return std::nullopt;

  const glm::ivec2 low = glm::ivec2(glm::max(glm::floor(glm::dvec2(bounds.min) - margin_px), 0.0)) & ~1;
  const glm::ivec2 high =
      glm::min(glm::ivec2(glm::ceil(glm::dvec2(bounds.max) + margin_px)), {view.size.width, view.size.height});
  if (high.x <= low.x || high.y <= low.y) return std::nullopt;
  return SubFrustum{.rect = {low.x, low.y, high.x - low.x, high.y - low.y},
                    .near_m = std::max(bounds.min.z * (1 - depth_slack), view.near_m),
                    .far_m = std::min(bounds.max.z * (1 + depth_slack), view.far_m)};
}

SubFrustum loosen(SubFrustum tight, const View& view, Fit fit) {
  if (fit == Fit::full) return tight;
  return {fit == Fit::screen ? tight.rect : Rect{0, 0, view.size.width, view.size.height}, view.near_m, view.far_m};
}

glm::dmat4 clip_from_view(const View& view, const Rect& rect) {
  const Tangents& t = view.tangents;
  const double left = glm::mix(t.left, t.right, static_cast<double>(rect.x) / view.size.width);
  const double right = glm::mix(t.left, t.right, static_cast<double>(rect.right()) / view.size.width);
  const double top = glm::mix(t.up, t.down, static_cast<double>(rect.y) / view.size.height);
  const double bottom = glm::mix(t.up, t.down, static_cast<double>(rect.bottom()) / view.size.height);
  return {{2 / (right - left), 0, 0, 0},
          {0, 2 / (bottom - top), 0, 0},
          {(right + left) / (right - left), (bottom + top) / (bottom - top), 0, -1},
          {0, 0, view.near_m, 0}};
}

double pixel_tangent(const View& view) {
  const Tangents& t = view.tangents;
  return std::min((t.right - t.left) / view.size.width, (t.up - t.down) / view.size.height);
}

}  // namespace frusta::geometry
