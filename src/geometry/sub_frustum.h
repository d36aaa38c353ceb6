#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "geometry/rect.h"
#include "geometry/view.h"

namespace frusta::geometry {

/// What is fitted to a model: the rectangle with near and far, the rectangle alone, or nothing.
enum class Fit : std::uint8_t { full, screen, none };
constexpr auto names(Fit) { return std::to_array<std::string_view>({"full", "screen", "none"}); }

/// A view's frustum, cut down sideways and in depth.
struct SubFrustum {
  Rect rect;
  double near_m = 0;
  double far_m = 0;
};

/// The sub-frustum around what the view sees of the points' convex hull, widened by `margin_px`; none if it sees
/// nothing. The rectangle starts at even coordinates, so that shaders take derivatives over the same 2x2 pixels as in
/// the whole view.
std::optional<SubFrustum> fit_around(std::span<const glm::dvec3> points, const glm::dmat4& view_from_points,
                                     const View& view, double margin_px);

/// Gives up what `fit` leaves unfitted.
SubFrustum loosen(SubFrustum tight, const View& view, Fit fit);

/// Projects onto a viewport that holds `rect` with its top row first. Depth, from 0 to 1, is the view's near over the
/// distance, whatever the rectangle.
glm::dmat4 clip_from_view(const View& view, const Rect& rect);

/// The width of a pixel one metre ahead.
double pixel_tangent(const View& view);

}  // namespace frusta::geometry
