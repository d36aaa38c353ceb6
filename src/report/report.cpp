#include "report/report.h"

#include "core/files.h"
#include "embedded/report.css.h"
#include "embedded/report.html.h"
#include "report/sections.h"
#include "report/thumbnail.h"
#include "report/units.h"

namespace frusta::report {
namespace {

constexpr std::size_t max_ranks_shown = 96;
constexpr int max_frame_side = 1024;

Html frame_figure(const image::Picture<image::Rgba>& frame) {
  if (frame.pixels.empty()) return {};
  return html(R"(<figure><img src="{}" alt="A frame of the run"><figcaption>{} × {} pixels</figcaption></figure>)",
              data_url(shrink(frame, max_frame_side)), frame.width, frame.height);
}

Html left_out_note(std::size_t shown, std::size_t ranks) {
  if (shown == ranks) return {};
  return html("These are {} of the {} ranks, the busiest of each role; run.h5 has them all.", shown, count_text(ranks));
}

}  // namespace

void write_report(const std::filesystem::path& run_file, const image::Picture<image::Rgba>& frame,
                  const std::filesystem::path& page) {
  const record::Reader run(run_file);
  const record::RunInfo& info = run.info();
  const record::Origin& origin = run.origin();
  const Summary summary = summarize(run);
  const std::vector<std::uint32_t> shown = choose_ranks(info.ranks, summary.rank_wall_s, max_ranks_shown);

  const Html filled =
      fill(embedded::report_html, {
                                      {"style", {std::string(embedded::report_css)}},
                                      {"title", escape(std::filesystem::path(info.scene).filename().string())},
                                      {"command", escape(info.command)},
                                      {"date", escape(origin.date)},
                                      {"version", escape(origin.frusta_version)},
                                      {"answer", answer(info, origin.machine, summary)},
                                      {"key_figures", key_figures(info, summary)},
                                      {"frame", frame_figure(frame)},
                                      {"stage_rows", stage_rows(summary)},
                                      {"bytes_chart", bytes_chart(summary)},
                                      {"timeline_chart", timeline_chart(info, summary, shown)},
                                      {"left_out", left_out_note(shown.size(), info.ranks.size())},
                                      {"settings", settings_list(info)},
                                      {"machine", machine_list(origin.machine)},
                                      {"rank_rows", rank_rows(info, summary, shown)},
                                  });
  core::write_file(page, core::as_bytes(filled.source));
}

}  // namespace frusta::report
