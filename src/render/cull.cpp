#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/cull.cpp"

#include "render/cull.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace frusta::render::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;

/// The rasterizer moves a vertex by up to 1/512 of a pixel when it snaps it to its grid.
constexpr float snap_px = 1.0F / 512;

/// What the driver's arithmetic may differ from ours by.
HWY_INLINE float rounding_px(geometry::Size viewport) {
  return 0x1p-11F + 0x1p-18F * std::max(viewport.width, viewport.height);
}

/// Gives NaN for a vertex that the near plane cuts off, or whose place rounding could move by more than is allowed for.
template <int stride>
HWY_INLINE void project(Positions positions, const glm::mat4& clip_from_part, geometry::Size viewport,
                        glm::vec2* HWY_RESTRICT on_screen) {
  const glm::mat4 rows = glm::transpose(clip_from_part);
  const glm::vec4 to_x = (rows[0] + rows[3]) * (viewport.width / 2.0F);
  const glm::vec4 to_y = (rows[1] + rows[3]) * (viewport.height / 2.0F);
  const glm::vec4 to_w = rows[3];
  const glm::vec4 to_least_w = glm::max((glm::abs(rows[0]) + glm::abs(rows[3])) * float(viewport.width),
                                        (glm::abs(rows[1]) + glm::abs(rows[3])) * float(viewport.height)) *
                               (0x1p-22F / rounding_px(viewport));
  const float near = rows[2].w;
  const float* HWY_RESTRICT p = positions.first;
  for (std::size_t i = 0; i < positions.count; ++i, p += stride) {
    const auto dot = [](const glm::vec4& row, float x, float y, float z) {
      return row.x * x + row.y * y + row.z * z + row.w;
    };
    const float w = dot(to_w, p[0], p[1], p[2]);
    const float least_w = std::max(near, dot(to_least_w, std::abs(p[0]), std::abs(p[1]), std::abs(p[2])));
    const float scale = w > least_w ? 1 / w : std::numeric_limits<float>::quiet_NaN();
    on_screen[i].x = dot(to_x, p[0], p[1], p[2]) * scale;
    on_screen[i].y = dot(to_y, p[0], p[1], p[2]) * scale;
  }
}

/// A bit for each of a vector's worth of triangles. `corners` holds their first vertices, second and third, `spacing`
/// apart.
HWY_INLINE std::uint64_t may_cover(const glm::vec2* corners, std::size_t spacing, std::span<const glm::vec2> samples,
                                   geometry::Size viewport, Winding drawn) {
  Vector ax, ay, bx, by, cx, cy;
  hn::LoadInterleaved2(floats, &corners[0].x, ax, ay);
  hn::LoadInterleaved2(floats, &corners[spacing].x, bx, by);
  hn::LoadInterleaved2(floats, &corners[2 * spacing].x, cx, cy);
  const Vector zero = hn::Zero(floats);
  const Vector one = hn::Set(floats, 1);
  const Vector slack = hn::Set(floats, snap_px + rounding_px(viewport));
  const Vector left = hn::Min(hn::Min(ax, bx), cx) - slack;
  const Vector right = hn::Max(hn::Max(ax, bx), cx) + slack;
  const Vector top = hn::Min(hn::Min(ay, by), cy) - slack;
  const Vector bottom = hn::Max(hn::Max(ay, by), cy) + slack;
  const Vector area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
  // The most by which moving the vertices by the slack changes an area within their bounds.
  const Vector tolerance = (right - left + bottom - top) * (slack + slack);

  const Vector sign =
      drawn == Winding::both ? hn::CopySign(one, area) : hn::Set(floats, drawn == Winding::clockwise ? -1 : 1);
  const Vector signed_area = area * sign;
  auto keep = hn::Or(right - left >= one, bottom - top >= one);
  for (const glm::vec2& sample : samples) {
    // A triangle smaller than a pixel can hold this sample of one pixel only.
    const Vector x = hn::Ceil(left - hn::Set(floats, sample.x)) + hn::Set(floats, sample.x);
    const Vector y = hn::Ceil(top - hn::Set(floats, sample.y)) + hn::Set(floats, sample.y);
    const Vector first = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) * sign;
    const Vector second = ((cx - bx) * (y - by) - (cy - by) * (x - bx)) * sign;
    const Vector least = hn::Min(hn::Min(first, second), signed_area - first - second);
    // A sliver that snapping turns over is drawn with the other winding.
    const auto inside = hn::Or(least + tolerance >= zero, signed_area <= tolerance);
    keep = hn::Or(keep, hn::And(inside, hn::And(x <= right, y <= bottom)));
  }
  const auto in_viewport = hn::And(hn::And(right >= zero, left <= hn::Set(floats, viewport.width)),
                                   hn::And(bottom >= zero, top <= hn::Set(floats, viewport.height)));
  keep = hn::And(hn::And(keep, in_viewport), signed_area + tolerance >= zero);

  std::uint64_t bits = 0;
  hn::StoreMaskBits(floats, hn::Or(keep, hn::IsNaN(area)), reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

}  // namespace

/// Returns how many indices it wrote.
std::size_t cull(Positions positions, std::span<const std::uint32_t> indices, const glm::mat4& clip_from_part,
                 geometry::Size viewport, Winding drawn, std::span<const glm::vec2> samples, glm::vec2* on_screen,
                 std::uint32_t* survivors) {
  if (positions.stride == 3) {
    project<3>(positions, clip_from_part, viewport, on_screen);
  } else {
    project<4>(positions, clip_from_part, viewport, on_screen);
  }

  constexpr std::size_t batch = 64;
  std::array<glm::vec2, 3 * batch> corners{};
  std::uint32_t* out = survivors;
  for (; !indices.empty(); indices = indices.subspan(std::min(3 * batch, indices.size()))) {
    const std::size_t count = std::min(batch, indices.size() / 3);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t corner = 0; corner < 3; ++corner) {
        std::memcpy(&corners[corner * batch + i], &on_screen[indices[3 * i + corner]], sizeof(glm::vec2));
      }
    }
    std::uint64_t kept = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(floats)) {
      kept |= may_cover(&corners[i], batch, samples, viewport, drawn) << i;
    }
    for (kept &= ~0ULL >> (batch - count); kept != 0; kept &= kept - 1) {
      out = std::copy_n(&indices[3 * std::countr_zero(kept)], 3, out);
    }
  }
  return out - survivors;
}

}  // namespace frusta::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::render {

HWY_EXPORT(cull);

std::span<const std::uint32_t> Culler::survivors(Positions positions, std::span<const std::uint32_t> indices,
                                                 const glm::mat4& clip_from_part, geometry::Size viewport,
                                                 Winding drawn) {
  if (on_screen_.size() < positions.count) on_screen_.resize(positions.count);
  if (survivors_.size() < indices.size()) survivors_.resize(indices.size());
  return {survivors_.data(), HWY_DYNAMIC_DISPATCH(cull)(positions, indices, clip_from_part, viewport, drawn, samples_,
                                                        on_screen_.data(), survivors_.data())};
}

}  // namespace frusta::render
#endif
