#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layer/resolve.cpp"

#include "layer/resolve.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "layer/blend.h"
#include "layer/crossing.h"
#include "layer/stack.h"

// The loops here are plain C++, which the compiler vectorizes for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace frusta::layer::HWY_NAMESPACE {
namespace {

using codec::tile_side;
using image::Rgba;
using Row = std::array<Rgba, tile_side>;
using Samples = std::array<SampleRow, sample_count>;

/// A copy of known length is a few instructions, and one of any length a call.
HWY_INLINE void copy_row(const Rgba* from, int count, Rgba* to) {
  count == tile_side ? std::memcpy(to, from, sizeof(Row)) : std::memcpy(to, from, count * sizeof(Rgba));
}

/// Of the opaque fragments that tie for nearest, the first in the stack wins.
HWY_INLINE void pick_opaque(const Stack& stack, int y, int sample, const Row& backdrop, SampleRow* HWY_RESTRICT row) {
  row->color = backdrop;
  row->winner.fill(stack.patches.size());
  row->depth.fill(0);
  const int start = y * tile_side;
  for (std::uint32_t i = stack.patches.size(); i-- > 0;) {
    const Fragments& fragments = stack.fragments[i];
    if (stack.patches[i]->header.blended || fragments.tile.coverage[y] == 0) continue;
    for (int x = 0; x < tile_side; ++x) {
      const float depth = fragments.depth[start + x];
      const std::uint32_t wins =
          covers(fragments, start + x, sample) & -std::uint32_t{depth >= stack.horizon[sample][start + x]};
      const auto pick = [wins](std::uint32_t ours, std::uint32_t theirs) { return (ours & wins) | (theirs & ~wins); };
      row->color[x] = pick(fragments.tile.color[start + x], row->color[x]);
      row->winner[x] = pick(i, row->winner[x]);
      row->depth[x] =
          std::bit_cast<float>(pick(std::bit_cast<std::uint32_t>(depth), std::bit_cast<std::uint32_t>(row->depth[x])));
    }
  }
}

/// The mean of the sRGB values, as a multisampled window takes it.
HWY_INLINE Row mean_of_opaque(const Samples& samples) {
  constexpr std::uint32_t even = 0x00FF00FF;
  Row mean;
  for (int x = 0; x < tile_side; ++x) {
    std::uint32_t low = 0x00020002;
    std::uint32_t high = 0x00020002;
    for (const SampleRow& row : samples) {
      low += row.color[x] & even;
      high += row.color[x] >> 8 & even;
    }
    mean[x] = (low >> 2 & even) | (high << 6 & ~even);
  }
  return mean;
}

/// The same, weighted by alpha.
HWY_INLINE Row mean_of_translucent(const Samples& samples) {
  Row mean;
  for (int x = 0; x < tile_side; ++x) {
    std::int32_t alpha = 0;
    std::array<std::int32_t, 3> sums{};
    for (const SampleRow& row : samples) {
      alpha += image::channel(row.color[x], 3);
      for (int c = 0; c < 3; ++c) sums[c] += image::channel(row.color[x], c) * image::channel(row.color[x], 3);
    }
    const auto straight = [&](int c) { return static_cast<std::int32_t>(sums[c] / (alpha + 1e-9F) + 0.5F); };
    mean[x] = image::rgba(straight(0), straight(1), straight(2), (alpha + 2) / 4);
  }
  return mean;
}

HWY_INLINE void write_distance(std::span<const SampleRow> samples, float near_m, std::span<float> out) {
  for (std::size_t x = 0; x < out.size(); ++x) {
    float nearest = 0;
    for (const SampleRow& row : samples) nearest = std::max(nearest, row.depth[x]);
    out[x] = nearest > 0 ? near_m / nearest : 0;
  }
}

}  // namespace

/// The frame holds the backdrop in `rect`, the stack's tile as far as it is inside.
void resolve_tile(const Stack& stack, const geometry::Rect& rect, bool translucent, float near_m, Frame& frame) {
  Samples samples;
  for (int y = 0; y < rect.height; ++y) {
    std::uint32_t opaque = 0;
    std::uint32_t blended = 0;
    for (std::size_t i = 0; i < stack.patches.size(); ++i) {
      (stack.patches[i]->header.blended ? blended : opaque) |= stack.fragments[i].tile.coverage[y];
    }
    if ((opaque | blended) == 0) continue;

    Rgba* pixels = &frame.color.at(rect.x, rect.y + y);
    Row row{};
    copy_row(pixels, rect.width, row.data());
    for (int sample = 0; sample < stack.planes; ++sample) pick_opaque(stack, y, sample, row, &samples[sample]);
    if (blended != 0) blend_row(stack, y, samples);
    row = stack.planes == 1 ? samples[0].color : translucent ? mean_of_translucent(samples) : mean_of_opaque(samples);
    copy_row(row.data(), rect.width, pixels);

    if (frame.distance.pixels.empty()) continue;
    write_distance(std::span(samples).first(stack.planes), near_m,
                   frame.distance.row(rect.y + y).subspan(rect.x, rect.width));
  }
}

}  // namespace frusta::layer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::layer {
namespace {

HWY_EXPORT(resolve_tile);

/// One row of tiles.
void resolve_band(std::span<const Patch> patches, const geometry::Rect& band, const geometry::View& view,
                  const light::Backdrop& backdrop, Frame& frame) {
  backdrop.paint(view, band, frame.color);
  if (!frame.distance.pixels.empty()) std::fill_n(&frame.distance.at(0, band.y), band.area(), 0.0F);

  Stack stack;
  std::vector<const Patch*> tile;
  while (!patches.empty()) {
    const int x = patches[0].header.tile_x * codec::tile_side;
    take_tile(patches, tile);
    stack.load(tile);
    smooth_crossings(stack);
    const geometry::Rect rect{x, band.y, std::min(codec::tile_side, band.width - x), band.height};
    HWY_DYNAMIC_DISPATCH(resolve_tile)(stack, rect, backdrop.is_transparent(), view.near_m, frame);
  }
}

}  // namespace

Frame resolve(std::span<const Patch> patches, const geometry::View& view, const light::Backdrop& backdrop,
              Planes planes, core::Pool& pool) {
  const auto [width, height] = view.size;
  for (const Patch& patch : patches) {
    if (patch.header.tile_x * codec::tile_side >= width || patch.header.tile_y * codec::tile_side >= height) {
      throw core::Error("a patch of source {} lies outside its view", patch.header.source);
    }
  }

  Frame frame{.color = {width, height}};
  if (planes == Planes::color_and_distance) frame.distance = {width, height};
  pool.for_each((height + codec::tile_side - 1) / codec::tile_side, [&](std::size_t tile_y) {
    const auto in_band = std::ranges::equal_range(
        patches, tile_y, {}, [](const Patch& patch) -> std::size_t { return patch.header.tile_y; });
    const int y = static_cast<int>(tile_y) * codec::tile_side;
    resolve_band(in_band, {0, y, width, std::min(codec::tile_side, view.size.height - y)}, view, backdrop, frame);
  });
  return frame;
}

}  // namespace frusta::layer
#endif
