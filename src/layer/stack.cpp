#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layer/stack.cpp"

#include "layer/stack.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace frusta::layer::HWY_NAMESPACE {

void raise_horizon(const Fragments& fragments, float share, int sample, float* HWY_RESTRICT horizon) {
  for (int y = 0; y < codec::tile_side; ++y) {
    if (fragments.tile.coverage[y] == 0) continue;
    for (int i = y * codec::tile_side; i < (y + 1) * codec::tile_side; ++i) {
      const float tie = fragments.depth[i] * share;
      const bool covered = (fragments.tile.samples[i] >> sample & 1) != 0;
      horizon[i] = covered & (tie > horizon[i]) ? tie : horizon[i];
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
  for (int sample = 0; sample < planes; ++sample) horizon[sample].fill(0);

  for (std::size_t i = 0; i < patches.size(); ++i) {
    const PatchHeader& header = patches[i]->header;
    decode_patch(*patches[i], fragments[i]);
    if (header.blended) continue;
    for (int sample = 0; sample < planes; ++sample) {
      HWY_DYNAMIC_DISPATCH(raise_horizon)(fragments[i], tie_share(header.encoding), sample, horizon[sample].data());
    }
  }
}

}  // namespace frusta::layer
#endif
