#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layer/stack.cpp"

#include "layer/stack.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace frusta::layer::HWY_NAMESPACE {

void raise_horizon(const Fragments& fragments, float share, int sample, float* HWY_RESTRICT horizon) {
  for (int y = 0; y < codec::tile_side; ++y) {
    if (fragments.tile.coverage[y] == 0) continue;
    for (int x = 0; x < codec::tile_side; ++x) {
      const int i = y * codec::tile_side + x;
      const float tie =
          std::bit_cast<float>(std::bit_cast<std::uint32_t>(fragments.depth[i] * share) & covers(fragments, i, sample));
      horizon[i] = std::max(tie, float{horizon[i]});
    }
  }
}

}  // namespace frusta::layer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::layer {

HWY_EXPORT(raise_horizon);

void Stack::load(std::span<const Patch* const> tile_patches) {
  patches = tile_patches;
  fragments.resize(patches.size());
  planes =
      std::ranges::any_of(patches, [](const Patch* patch) { return patch->header.has_samples; }) ? sample_count : 1;
  for (std::size_t i = 0; i < patches.size(); ++i) decode_patch(*patches[i], fragments[i]);
  find_horizon();
}

void Stack::tell_samples_apart() {
  for (; planes < sample_count; ++planes) horizon[planes] = horizon[0];
}

void Stack::find_horizon() {
  for (int sample = 0; sample < planes; ++sample) horizon[sample].fill(0);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const PatchHeader& header = patches[i]->header;
    if (header.blended) continue;
    for (int sample = 0; sample < planes; ++sample) {
      HWY_DYNAMIC_DISPATCH(raise_horizon)(fragments[i], tie_share(header.encoding), sample, horizon[sample].data());
    }
  }
}

}  // namespace frusta::layer
#endif
