#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.h"

/// What one model may ask for. docs/models.md repeats these figures.
namespace frusta::model::formats {

inline constexpr std::uint64_t gib = std::uint64_t{1} << 30;

/// A model's file, and again the files that it names, together.
inline constexpr std::uint64_t max_file_bytes = 4 * gib;
/// Of JSON, and of an FBX file's records.
inline constexpr std::uint64_t max_nesting = 128;
inline constexpr std::uint64_t max_json_values = 50'000'000;

/// In one primitive.
inline constexpr std::uint64_t max_vertices = 100'000'000;
/// A triangle counts once for each node that draws it; so does a line or a point.
inline constexpr std::uint64_t max_triangles = 250'000'000;
inline constexpr std::uint64_t max_nodes = 1'000'000;
inline constexpr std::uint64_t max_node_depth = 1000;
/// A primitive counts once for each node that draws it.
inline constexpr std::uint64_t max_parts = 4'000'000;
/// In one skin.
inline constexpr std::uint64_t max_joints = 65'535;

/// Vertices, indices, morph targets, skins and animations, as a Model holds them.
inline constexpr std::uint64_t max_geometry_bytes = 8 * gib;
/// What a small file can make large: Draco and meshopt streams, accessors without data, and FBX's arrays.
inline constexpr std::uint64_t max_expanded_bytes = 2 * gib;
/// At four bytes a pixel: sixteen pictures of 8192 by 8192.
inline constexpr std::uint64_t max_picture_bytes = 4 * gib;

/// A running total that refuses to pass its limit.
class Budget {
 public:
  /// `unit` is a literal.
  Budget(std::uint64_t limit, std::string_view unit) : limit_(limit), unit_(unit) {}

  void spend(std::uint64_t count, std::uint64_t each = 1) {
    if (each != 0 && count > (limit_ - spent_) / each)
      throw core::InputError("is over the limit of {} {}", limit_, unit_);
    spent_ += count * each;
  }

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
  std::string_view unit_;
};

inline void check_limit(std::uint64_t count, std::uint64_t limit, std::string_view unit) {
  Budget(limit, unit).spend(count);
}

}  // namespace frusta::model::formats
