#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layer/merge.cpp"

#include "layer/merge.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "layer/stack.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::layer::HWY_NAMESPACE {

/// Clears the samples of the pixels that are wholly hidden, and returns how many pixels are left.
int trim(Stack& stack, std::size_t index) {
  Fragments& fragments = stack.fragments[index];
  int left = 0;
  for (int y = 0; y < codec::tile_side; ++y) {
    if (fragments.tile.coverage[y] == 0) continue;
    const int start = y * codec::tile_side;
    std::array<std::uint32_t, codec::tile_side> seen{};
    for (int sample = 0; sample < stack.planes; ++sample) {
      for (int x = 0; x < codec::tile_side; ++x) {
        seen[x] |= (fragments.depth[start + x] >= stack.horizon[sample][start + x] ? 1U : 0U) << sample;
      }
    }
    std::uint8_t* HWY_RESTRICT samples = &fragments.tile.samples[start];
    for (int x = 0; x < codec::tile_side; ++x) {
      const bool shows = (samples[x] & seen[x]) != 0;
      samples[x] = shows ? samples[x] : 0;
      left += shows;
    }
  }
  return left;
}

}  // namespace frusta::layer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::layer {
namespace {

HWY_EXPORT(trim);

/// Judged by the headers. A source has hidden its own surfaces already.
bool may_hide_each_other(std::span<const Patch* const> patches) {
  return patches.front()->header.source != patches.back()->header.source &&
         std::ranges::any_of(patches, [](const Patch* patch) { return !patch->header.blended; });
}

int covered_pixels(const codec::Coverage& coverage) {
  int count = 0;
  for (const std::uint32_t row : coverage) count += std::popcount(row);
  return count;
}

void forward(const Patch& patch, core::Bytes& layer) {
  core::append_bytes(layer, patch.bytes.data(), patch.bytes.size());
}

void append_trimmed(Stack& stack, core::Bytes& layer) {
  for (std::size_t i = 0; i < stack.patches.size(); ++i) {
    codec::Tile& tile = stack.fragments[i].tile;
    const int before = covered_pixels(tile.coverage);
    // Coding a patch again pays only if it loses a fair share of its pixels.
    if (HWY_DYNAMIC_DISPATCH(trim)(stack, i) > before - before / 8 - 1) {
      forward(*stack.patches[i], layer);
    } else {
      append_patch(stack.patches[i]->header, tile, layer);
    }
  }
}

}  // namespace

core::Bytes merge(std::span<const core::Bytes> layers) {
  const std::vector<Patch> patches = sorted_patches(layers);
  core::Bytes merged;
  std::size_t total = 0;
  for (const core::Bytes& layer : layers) total += layer.size();
  merged.reserve(total);

  Stack stack;
  std::vector<const Patch*> tile;
  for (std::span<const Patch> rest = patches; !rest.empty();) {
    take_tile(rest, tile);
    if (tile.size() > 1 && may_hide_each_other(tile)) {
      stack.load(tile);
      append_trimmed(stack, merged);
    } else {
      for (const Patch* patch : tile) forward(*patch, merged);
    }
  }
  return merged;
}

}  // namespace frusta::layer
#endif
