#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/names.h"
#include "report/plot.h"
#include "report/sections.h"
#include "report/units.h"

namespace frusta::report {
namespace {

using record::Stage;

/// The stages whose bytes travel, and what they are.
constexpr auto traffic = std::to_array<std::pair<Stage, std::string_view>>({
    {Stage::draw, "whole rectangles"},
    {Stage::pack, "sent by content roles"},
    {Stage::merge, "sent by merge roles"},
    {Stage::resolve, "reaching the gateway"},
    {Stage::video, "streamed to clients"},
});

Html stage_key(Stage stage) { return key(core::name_of(stage), core::name_of(stage)); }

/// `longest_s` is the time for a tick that fills the bar.
Html stage_row(const Html& name, std::string_view style, const StageTotal& total, double ticks, double longest_s) {
  const double mean_s = total.wall_s / total.ranks / ticks;
  const double busiest_s = total.busiest_wall_s / ticks;
  const double scale = longest_s > 0 ? 1 / longest_s : 0;
  return html(R"(<tr><th scope="row">{}<td class="wide">{}<td>{}<td>{}<td>{}<td>{}<td>{})", name,
              bar_plot(mean_s * scale, busiest_s * scale, style), seconds_text(mean_s), seconds_text(busiest_s),
              total.busiest_rank, count_text(total.ranks),
              total.bytes == 0 ? "–" : bytes_text(static_cast<double>(total.bytes) / ticks));
}

Series bytes_series(const Summary& summary, Stage stage, std::string_view name, std::string_view style) {
  Series series{std::string(name), std::string(style)};
  for (const Stretch& stretch : summary.stretches) {
    const double bytes = static_cast<double>(stretch.bytes[static_cast<std::size_t>(stage)]) / stretch.ticks();
    series.points.push_back({(stretch.first_tick + (stretch.ticks() - 1) / 2), bytes});
  }
  // The ends reach the sides of the plot, so that one tick alone is a line too.
  series.points.insert(series.points.begin(), {summary.stretches.front().first_tick - 0.5, series.points.front().y});
  series.points.push_back({summary.stretches.back().last_tick + 0.5, series.points.back().y});
  return series;
}

Html bytes_plot(std::vector<Series> series) {
  Axis ticks{.low = std::numeric_limits<double>::infinity(), .high = 0, .label = number_text, .min_step = 1};
  for (const Series& one : series) {
    ticks.low = std::min(ticks.low, one.points.front().x);
    ticks.high = std::max(ticks.high, one.points.back().x);
  }
  return line_plot(std::move(series), ticks, bytes_text, "Bytes against tick");
}

void add_intervals(Lane& lane, const record::Row& row, bool pale) {
  for (const Stage stage : record::all_stages()) {
    const record::Work& work = row[stage];
    if (!work.happened()) continue;
    lane.intervals.push_back(
        {work.begin_s, work.begin_s + work.wall_s, fmt::format("{}{}", core::name_of(stage), pale ? " pale" : ""),
         fmt::format("{}, tick {}: {}", core::name_of(stage), row.tick, seconds_text(work.wall_s))});
  }
}

/// Moves the earliest interval to zero, and returns where the last one then ends.
double start_at_zero(std::span<Lane> lanes) {
  double begin = std::numeric_limits<double>::infinity();
  for (const Lane& lane : lanes) {
    for (const Interval& interval : lane.intervals) begin = std::min(begin, interval.begin);
  }
  double end = 0;
  for (Lane& lane : lanes) {
    for (Interval& interval : lane.intervals) {
      interval.begin -= begin;
      interval.end -= begin;
      end = std::max(end, interval.end);
    }
  }
  return end;
}

/// A list of several roles would not fit beside the plot.
std::string lane_label(const record::RankInfo& info, std::uint32_t rank) {
  return fmt::format("{} {}", info.roles.find(',') == std::string::npos ? info.roles : "rank", rank);
}

}  // namespace

Html stages_section(const Summary& summary) {
  const double ticks = summary.ticks();
  Html rows;
  for (const StageTotal& total : summary.stages) {
    if (total.ranks == 0) continue;
    rows += stage_row(stage_key(total.stage), core::name_of(total.stage), total, ticks,
                      summary.busiest().busiest_wall_s / ticks);
  }
  return piece("stages", {{"rows", rows}});
}

Html stages_section(std::span<const Subject> runs) {
  double longest_s = 0;
  for (const Subject& run : runs)
    longest_s = std::max(longest_s, run.summary.busiest().busiest_wall_s / run.summary.ticks());
  Html rows;
  for (const Stage stage : record::all_stages()) {
    std::string_view heading = core::name_of(stage);
    for (const Subject& run : runs) {
      const StageTotal& total = run.summary[stage];
      if (total.ranks == 0) continue;
      const Html name =
          html(R"(<span class="stage">{}</span>{})", std::exchange(heading, ""), key(run.label, run.style));
      rows += stage_row(name, run.style, total, run.summary.ticks(), longest_s);
    }
  }
  return piece("stages", {{"rows", rows}});
}

Html bytes_section(const Summary& summary) {
  std::vector<Series> series;
  for (const auto& [stage, name] : traffic) {
    if (summary[stage].bytes != 0) series.push_back(bytes_series(summary, stage, name, core::name_of(stage)));
  }
  return series.empty() ? Html{} : piece("bytes", {{"plot", bytes_plot(std::move(series))}});
}

Html bytes_section(std::span<const Subject> runs) {
  std::vector<Series> series;
  for (const Subject& run : runs) series.push_back(bytes_series(run.summary, Stage::pack, run.label, run.style));
  return piece("compared bytes", {{"plot", bytes_plot(std::move(series))}});
}

Html timeline_chart(const record::RunInfo& info, const Summary& summary, std::span<const std::uint32_t> shown) {
  const auto [first, last] = std::ranges::minmax(summary.sample, {}, &record::Row::tick);
  std::vector<Lane> lanes;
  for (const std::uint32_t rank : shown) {
    Lane& lane = lanes.emplace_back(Lane{lane_label(info.ranks[rank], rank)});
    for (const record::Row& row : summary.sample) {
      if (row.rank == rank) add_intervals(lane, row, (row.tick - first.tick) % 2 != 0);
    }
  }
  const Axis time{.high = start_at_zero(lanes), .label = seconds_text};

  Html legend;
  for (const StageTotal& total : summary.stages) {
    if (total.ranks != 0) legend += stage_key(total.stage);
  }
  const std::string ticks = first.tick == last.tick ? fmt::format("Tick {}", count_text(first.tick))
                                                    : fmt::format("Ticks {} to {}; every second one is paler",
                                                                  count_text(first.tick), count_text(last.tick));
  return html(R"(<p class="legend">{}<span class="aside">{}</span></p>{})", legend, ticks,
              timeline_plot(std::move(lanes), time, "The stages of each rank against time"));
}

}  // namespace frusta::report
