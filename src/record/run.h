#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace frusta::record {

enum class Stage : std::uint8_t {
  pose,     ///< Animation, fitting and skinning. No bytes.
  draw,     ///< OpenGL and read-back. Bytes: the whole rectangles, uncompressed.
  pack,     ///< Quantizing and coding patches. Bytes: what the content role sent.
  merge,    ///< Bytes: what the merge role sent.
  resolve,  ///< Bytes: the layers that reached the gateway.
  png,      ///< Bytes: the picture files written.
  video,    ///< No bytes.
};
constexpr auto names(Stage) {
  return std::to_array<std::string_view>({"pose", "draw", "pack", "merge", "resolve", "png", "video"});
}

/// One role's work on one stage of one tick.
struct Span {
  std::uint32_t rank = 0;
  Stage stage = Stage::pose;
  /// On the system clock, since the run's first tick was issued.
  double begin_s = 0;
  double wall_s = 0;
  std::uint64_t bytes = 0;
};

struct RankInfo {
  std::string host;
  /// Such as "content" or "gateway, content".
  std::string roles;
  /// Empty where the rank does not draw.
  std::string renderer;
  std::uint32_t models = 0;
  std::uint64_t triangles = 0;
  std::uint64_t peak_memory_bytes = 0;
};

/// What a run was, besides its ticks.
struct RunInfo {
  /// Such as "render".
  std::string command;
  std::string scene;
  /// Names and values, spelled as on the command line.
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<RankInfo> ranks;
  std::uint64_t frames = 0;
  /// From the program's start to the first tick, and from there to the last frame written.
  double startup_s = 0;
  double run_s = 0;
};

}  // namespace frusta::record
