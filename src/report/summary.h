#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "record/reader.h"

namespace frusta::report {

template <class T>
using PerStage = std::array<T, record::stage_count>;

struct StageTotal {
  record::Stage stage = record::Stage::pose;
  /// How many ranks did any of it. The rest is zero if none did.
  std::uint32_t ranks = 0;
  double wall_s = 0;
  std::uint64_t bytes = 0;
  std::uint32_t busiest_rank = 0;
  double busiest_wall_s = 0;
};

/// The bytes of a stretch of ticks, over all ranks.
struct Stretch {
  std::uint32_t first_tick = 0;
  std::uint32_t last_tick = 0;
  PerStage<std::uint64_t> bytes{};

  double ticks() const { return last_tick - first_tick + 1.0; }
};

inline constexpr std::size_t max_stretches = 400;
inline constexpr std::uint32_t sample_ticks = 4;

/// What a page needs of a run's rows. Its size does not depend on the number of ticks.
struct Summary {
  PerStage<StageTotal> stages;
  /// For each rank, the time of all its stages.
  std::vector<double> rank_wall_s;
  /// In order, and at most max_stretches.
  std::vector<Stretch> stretches;
  /// The rows of up to sample_ticks ticks from the middle, with no pause between them.
  std::vector<record::Row> sample;

  const StageTotal& operator[](record::Stage stage) const { return stages[static_cast<std::size_t>(stage)]; }
  bool has_ticks() const { return !stretches.empty(); }
  double ticks() const;
  /// The stage that took one rank the longest.
  const StageTotal& busiest() const;
};

/// Of the whole run, or of a load test's limiting step.
Summary summarize(const record::Reader& run);

/// Up to `limit` ranks, in order: all if they fit, or else a fair share of every role, its busiest first.
std::vector<std::uint32_t> choose_ranks(std::span<const record::RankInfo> ranks, std::span<const double> wall_s,
                                        std::size_t limit);

}  // namespace frusta::report
