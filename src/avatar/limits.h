#pragma once

#include <cstdint>

#include "avatar/figure.h"

/// What one avatar may cost everyone else. docs/avatars.md repeats these figures.
namespace frusta::avatar {

// These count once for each node that draws a primitive.
inline constexpr std::uint64_t max_parts = 512;
inline constexpr std::uint64_t max_triangles = 150'000;
inline constexpr std::uint64_t max_joint_uses = 100'000;
/// A vertex counts once for each morph target, and for each set of four joints.
inline constexpr std::uint64_t max_vertex_moves = 1'500'000;

inline constexpr std::uint64_t max_materials = 128;
inline constexpr std::uint64_t max_nodes = 2048;
/// Of one node.
inline constexpr std::uint64_t max_morph_targets = 256;
inline constexpr std::uint64_t max_channels = 8192;
inline constexpr std::uint64_t max_key_values = 4'000'000;

/// Textures are scaled down to these.
inline constexpr int max_texture_side = 2048;
inline constexpr std::uint64_t max_texture_pixels = 4 << 20;

/// A model is scaled to this height, or less if it would be wider or deeper than `max_width_m`.
inline constexpr double height_m = 1.75;
inline constexpr double max_width_m = 2.2;
/// From the origin along each axis, as it moves.
inline constexpr double max_reach_m = 3;
/// Of all triangles: what bounds the pixels to shade. A person's skin has 2.
inline constexpr double max_area_m2 = 200;

/// A blended surface is drawn once for each peel, so its area counts this many times; and with more triangles than
/// this, an avatar's blended materials are cut out at half their alpha instead.
inline constexpr double blended_area_weight = 5;
inline constexpr std::uint64_t max_blended_triangles = 10'000;
void limit_blending(model::Model& model);

/// Each throws an InputError that names the limit. The model is a checked one.
void check_counts(const model::Model& model);
void check_textures(const model::Model& model);
/// Poses the figure as it stands, and at moments spread over its animations.
void check_size(const Figure& figure);

}  // namespace frusta::avatar
