#include "report/summary.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "report/findings.h"

namespace frusta::report {
namespace {

/// Sums bytes over stretches of ticks, and doubles their length whenever there are too many.
class Stretches {
 public:
  void add(const Stretch& more) {
    join(more);
    while (by_index_.size() > max_stretches) {
      length_ *= 2;
      for (const auto& [index, stretch] : std::exchange(by_index_, {})) join(stretch);
    }
  }

  std::vector<Stretch> in_order() const {
    std::vector<Stretch> stretches;
    stretches.reserve(by_index_.size());
    for (const auto& [index, stretch] : by_index_) stretches.push_back(stretch);
    return stretches;
  }

 private:
  void join(const Stretch& more) {
    const auto [place, is_new] = by_index_.try_emplace(more.first_tick / length_, more);
    if (is_new) return;
    Stretch& stretch = place->second;
    stretch.first_tick = std::min(stretch.first_tick, more.first_tick);
    stretch.last_tick = std::max(stretch.last_tick, more.last_tick);
    std::ranges::transform(stretch.bytes, more.bytes, stretch.bytes.begin(), std::plus());
  }

  std::uint32_t length_ = 1;
  std::map<std::uint32_t, Stretch> by_index_;
};

/// The rows of one tick, and when they were worked on.
struct Tick {
  std::vector<record::Row> rows;
  double begin_s = std::numeric_limits<double>::infinity();
  double end_s = -std::numeric_limits<double>::infinity();

  void add(const record::Row& row) {
    rows.push_back(row);
    for (const record::Work& work : row.stages) {
      if (!work.happened()) continue;
      begin_s = std::min(begin_s, work.begin_s);
      end_s = std::max(end_s, work.begin_s + work.wall_s);
    }
  }
};

void for_each_tick(const record::Reader& run, const std::function<void(const Tick&)>& visit) {
  Tick tick;
  run.for_each_row([&](const record::Row& row) {
    if (!tick.rows.empty() && row.tick != tick.rows.back().tick) visit(std::exchange(tick, {}));
    tick.add(row);
  });
  if (!tick.rows.empty()) visit(tick);
}

/// Keeps the last few ticks until the middle has passed. A pause among them would squeeze them out of a timeline.
class Sample {
 public:
  void add(const Tick& tick, bool is_past_middle) {
    if (is_complete_) return;
    const bool follows_pause = !ticks_.empty() && is_pause(ticks_.back(), tick);
    is_complete_ = is_past_middle && (follows_pause || ticks_.size() == sample_ticks);
    if (is_complete_) return;
    if (follows_pause) ticks_.clear();
    if (ticks_.size() == sample_ticks) ticks_.pop_front();
    ticks_.push_back(tick);
  }

  std::vector<record::Row> rows() const {
    std::vector<record::Row> all;
    for (const Tick& tick : ticks_) all.insert(all.end(), tick.rows.begin(), tick.rows.end());
    return all;
  }

 private:
  static bool is_pause(const Tick& before, const Tick& after) {
    constexpr double min_pause_s = 0.1;
    return after.begin_s - before.end_s > std::max(min_pause_s, before.end_s - before.begin_s);
  }

  std::deque<Tick> ticks_;
  bool is_complete_ = false;
};

Stretch stretch_of(const record::Row& row) {
  Stretch stretch{row.tick, row.tick};
  std::ranges::transform(row.stages, stretch.bytes.begin(), &record::Work::bytes);
  return stretch;
}

void add(record::Row& total, const record::Row& row) {
  for (std::size_t stage = 0; stage < record::stage_count; ++stage) {
    total.stages[stage] += row.stages[stage];
  }
}

StageTotal total_of(record::Stage stage, std::span<const record::Row> rank_totals) {
  StageTotal total{stage};
  for (std::uint32_t rank = 0; rank < rank_totals.size(); ++rank) {
    const record::Work& work = rank_totals[rank][stage];
    if (!work.happened()) continue;
    if (total.ranks++ == 0 || work.wall_s > total.busiest_wall_s) {
      total.busiest_rank = rank;
      total.busiest_wall_s = work.wall_s;
    }
    total.wall_s += work.wall_s;
    total.bytes += work.bytes;
  }
  return total;
}

double wall_of(const record::Row& row) {
  return std::transform_reduce(row.stages.begin(), row.stages.end(), 0.0, std::plus(),
                               std::mem_fn(&record::Work::wall_s));
}

}  // namespace

double Summary::ticks() const {
  return std::transform_reduce(stretches.begin(), stretches.end(), 0.0, std::plus(), std::mem_fn(&Stretch::ticks));
}

const StageTotal& Summary::busiest() const {
  return *std::ranges::max_element(
      stages, {}, [](const StageTotal& total) { return std::pair(total.busiest_wall_s, total.ranks); });
}

Summary summarize(const record::Reader& run) {
  const record::RunInfo& info = run.info();
  const record::Step* step = info.load_test.steps.empty() ? nullptr : &limiting_step(info.load_test);
  std::vector<record::Row> rank_totals(info.ranks.size());
  Stretches stretches;
  Sample sample;
  std::size_t rows_taken = 0;
  for_each_tick(run, [&](const Tick& tick) {
    if (step != nullptr && (tick.end_s <= step->begin_s || tick.begin_s >= step->end_s)) return;
    sample.add(tick, step != nullptr ? tick.begin_s >= std::midpoint(step->begin_s, step->end_s)
                                     : rows_taken >= run.row_count() / 2);
    for (const record::Row& row : tick.rows) {
      add(rank_totals[row.rank], row);
      stretches.add(stretch_of(row));
    }
    rows_taken += tick.rows.size();
  });

  Summary summary{.sample = sample.rows()};
  for (const record::Stage stage : record::all_stages()) {
    summary.stages[static_cast<std::size_t>(stage)] = total_of(stage, rank_totals);
  }
  std::ranges::transform(rank_totals, std::back_inserter(summary.rank_wall_s), wall_of);
  summary.stretches = stretches.in_order();
  return summary;
}

std::vector<std::uint32_t> choose_ranks(std::span<const record::RankInfo> ranks, std::span<const double> wall_s,
                                        std::size_t limit) {
  std::vector<std::uint32_t> chosen(ranks.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::sort(chosen, {}, [&](std::uint32_t rank) { return std::pair(-wall_s[rank], rank); });

  // Roles take turns: first the busiest of each, then the second busiest of each, and so on.
  std::map<std::string_view, std::size_t> turns_taken;
  std::vector<std::size_t> turn(ranks.size());
  for (const std::uint32_t rank : chosen) turn[rank] = turns_taken[ranks[rank].roles]++;
  std::ranges::sort(chosen, {}, [&](std::uint32_t rank) { return std::pair(turn[rank], rank); });

  chosen.resize(std::min(limit, chosen.size()));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace frusta::report
