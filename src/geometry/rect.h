#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace frusta::geometry {

/// Whole pixels, counted from a view's top left corner.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  int right() const { return x + width; }
  int bottom() const { return y + height; }
  std::size_t area() const { return static_cast<std::size_t>(width) * height; }

  bool operator==(const Rect&) const = default;
};

/// Cuts a rectangle along the view's grid of squares, row by row.
inline std::vector<Rect> cut(const Rect& rect, int side) {
  const auto next_line = [side](int at, int end) { return std::min((at / side + 1) * side, end); };
  std::vector<Rect> pieces;
  for (int y = rect.y; y < rect.bottom(); y = next_line(y, rect.bottom())) {
    for (int x = rect.x; x < rect.right(); x = next_line(x, rect.right())) {
      pieces.push_back({x, y, next_line(x, rect.right()) - x, next_line(y, rect.bottom()) - y});
    }
  }
  return pieces;
}

}  // namespace frusta::geometry
