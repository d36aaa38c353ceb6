#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "report/html.h"

/// Plots as inline SVG. They stretch to the page's width while their text keeps its size. A `style` is a class of
/// report.css that sets --color.
namespace frusta::report {

struct Axis {
  double low = 0;
  double high = 1;
  std::function<std::string(double)> label;
  /// No two marks are closer than this; 1 suits an axis that counts.
  double min_step = 0;
};

/// Up to seven round values within the axis.
std::vector<double> marks(const Axis& axis);

/// An axis from zero to the first mark at or above `largest`.
Axis axis_from_zero(double largest, std::function<std::string(double)> label);

struct Point {
  double x = 0;
  double y = 0;
};

struct Series {
  std::string name;
  std::string style;
  std::vector<Point> points;
};

/// `description` is for those who cannot see the plot.
Html line_plot(std::span<const Series> series, const Axis& x, const Axis& y, std::string_view description);

struct Interval {
  double begin = 0;
  double end = 0;
  std::string style;
  std::string tooltip;
};

struct Lane {
  std::string label;
  std::vector<Interval> intervals;
};

/// Intervals of a lane that overlap are set below one another.
Html timeline_plot(std::vector<Lane> lanes, const Axis& time, std::string_view description);

/// A solid bar inside a pale one. Their lengths are fractions of the width that there is.
Html bar_plot(double solid, double pale, std::string_view style);

/// A name with its color, as in a legend.
Html key(std::string_view name, std::string_view style);

}  // namespace frusta::report
