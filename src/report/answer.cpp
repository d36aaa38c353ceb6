#include <algorithm>
#include <map>
#include <set>

#include "core/names.h"
#include "report/sections.h"
#include "report/units.h"

namespace frusta::report {
namespace {

using record::RankInfo;
using record::RunInfo;
using record::Stage;

constexpr std::size_t max_renderers_named = 4;

std::set<std::string_view> distinct(const RunInfo& info, std::string RankInfo::* field) {
  std::set<std::string_view> values;
  for (const RankInfo& rank : info.ranks) values.insert(rank.*field);
  values.erase("");
  return values;
}

std::string frame_rate_text(const RunInfo& info) {
  return number_text(info.run_s > 0 ? static_cast<double>(info.frames) / info.run_s : 0);
}

Html speed_sentence(const RunInfo& info) {
  return html("<b>{}</b> drew <b>{}</b> in <span>{}</span>, at <b>{} frames a second</b>. ",
              count_text(info.ranks.size(), "rank"), count_text(info.frames, "frame"), seconds_text(info.run_s),
              frame_rate_text(info));
}

Html busiest_sentence(const RunInfo& info, const Summary& summary) {
  const StageTotal& busiest = summary.busiest();
  if (busiest.ranks == 0) return {};
  return html("The busiest stage was <b>{} on rank {}</b> ({}), at <span>{} a tick</span>.",
              core::name_of(busiest.stage), busiest.busiest_rank, info.ranks[busiest.busiest_rank].roles,
              seconds_text(busiest.busiest_wall_s / summary.ticks()));
}

Html renderer_notes(const RunInfo& info) {
  std::map<std::string_view, bool> renderers;
  for (const RankInfo& rank : info.ranks) renderers.emplace(rank.renderer, rank.is_software);
  renderers.erase("");
  Html notes;
  std::size_t named = 0;
  for (const auto& [renderer, is_software] : renderers) {
    if (named++ == max_renderers_named) break;
    notes += is_software ? html(R"(<li><span class="tag warning">Software</span> {} draws on the processor, )"
                                "not on a GPU.</li>",
                                renderer)
                         : html(R"(<li><span class="tag">GPU</span> {}</li>)", renderer);
  }
  return notes;
}

Html crowding_note(const RunInfo& info, const record::Machine& machine) {
  const std::size_t ranks_here = std::ranges::count(info.ranks, machine.host, &RankInfo::host);
  if (ranks_here <= machine.cores) return {};
  return html(
      R"(<li><span class="tag warning">Shared cores</span> {} ran on {}, so times include waiting for one.</li>)",
      count_text(ranks_here, "rank"), count_text(machine.cores, "core"));
}

Html figure(std::string_view name, std::string_view value, std::string_view detail) {
  return html(R"(<div><dt>{}</dt><dd class="value">{}</dd><dd>{}</dd></div>)", name, value, detail);
}

Html traffic_figure(const Summary& summary) {
  const auto sent = static_cast<double>(summary[Stage::pack].bytes);
  const auto whole = static_cast<double>(summary[Stage::draw].bytes);
  return figure("Sent by content roles", bytes_text(sent),
                whole > 0
                    ? fmt::format("{} of the {} in whole rectangles", percent_text(sent / whole), bytes_text(whole))
                    : "no rectangle was drawn");
}

Html busiest_figure(const RunInfo& info, const StageTotal& busiest) {
  if (busiest.ranks == 0 || info.run_s <= 0) return {};
  return figure("Busiest stage", core::name_of(busiest.stage),
                fmt::format("on rank {}, for {} of the run", busiest.busiest_rank,
                            percent_text(busiest.busiest_wall_s / info.run_s)));
}

}  // namespace

Html answer(const RunInfo& info, const record::Machine& machine, const Summary& summary) {
  return html(R"(<p class="answer">{}{}</p><ul class="notes">{}{}</ul>)", speed_sentence(info),
              busiest_sentence(info, summary), renderer_notes(info), crowding_note(info, machine));
}

Html key_figures(const RunInfo& info, const Summary& summary) {
  std::uint64_t triangles = 0;
  for (const RankInfo& rank : info.ranks) triangles += rank.triangles;

  Html figures = figure("Frame rate", frame_rate_text(info) + " fps",
                        fmt::format("after a start-up of {}", seconds_text(info.startup_s)));
  figures += figure("Ranks", count_text(info.ranks.size()),
                    fmt::format("on {}, with {}", count_text(distinct(info, &RankInfo::host).size(), "host"),
                                count_text(triangles, "triangle")));
  figures += traffic_figure(summary);
  figures += busiest_figure(info, summary.busiest());
  return figures;
}

}  // namespace frusta::report
