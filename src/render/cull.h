#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "core/bytes.h"
#include "geometry/view.h"

namespace frusta::render {

/// Positions that are 3 or 4 floats apart.
struct Positions {
  const float* first = nullptr;
  std::size_t count = 0;
  int stride = 3;
};

/// Which triangles are drawn, by their winding in window coordinates.
enum class Winding { counter_clockwise, clockwise, both };

/// Finds the triangles that may cover a sample. A software renderer spends far longer on discarding one than this does,
/// and of a detailed model at a distance nearly all are discarded. The picture does not change.
class Culler {
 public:
  /// Where samples lie within a pixel.
  explicit Culler(std::vector<glm::vec2> samples) : samples_(std::move(samples)) {}

  /// In their order. The result lasts until the next call.
  std::span<const std::uint32_t> survivors(Positions positions, std::span<const std::uint32_t> indices,
                                           const glm::mat4& clip_from_part, geometry::Size viewport, Winding drawn);

 private:
  std::vector<glm::vec2> samples_;
  core::Buffer<glm::vec2> on_screen_;
  core::Buffer<std::uint32_t> survivors_;
};

}  // namespace frusta::render
