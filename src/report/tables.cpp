#include "report/sections.h"
#include "report/units.h"

namespace frusta::report {
namespace {

Html machine_list(const record::Machine& machine) {
  Html list = entry("host", machine.host);
  list += entry("processor", machine.processor);
  list += entry("cores", count_text(machine.cores));
  list += entry("memory", bytes_text(static_cast<double>(machine.memory_bytes)));
  list += entry("system", machine.system);
  return list;
}

}  // namespace

Html entry(std::string_view name, std::string_view value) {
  return value.empty() ? Html{} : html("<dt>{}</dt><dd>{}</dd>", name, value);
}

Html setup_section(const record::RunInfo& info, const record::Machine& machine) {
  Html settings = entry("scene", info.scene);
  for (const auto& [name, value] : info.settings) settings += entry(name, value);
  return piece("setup", {{"settings", settings}, {"machine", machine_list(machine)}});
}

Html rank_rows(const record::RunInfo& info, const Summary& summary, std::span<const std::uint32_t> shown) {
  const double ticks = std::max(1.0, summary.ticks());
  Html rows;
  for (const std::uint32_t index : shown) {
    const record::RankInfo& rank = info.ranks[index];
    rows += html(
        R"(<tr><th scope="row">{}<td class="text">{}<td class="text">{}<td class="text">{}<td>{}<td>{}<td>{}<td>{})",
        index, rank.roles, rank.host, rank.renderer, count_text(rank.models), count_text(rank.triangles),
        seconds_text(summary.rank_wall_s[index] / ticks), bytes_text(static_cast<double>(rank.peak_memory_bytes)));
  }
  return rows;
}

}  // namespace frusta::report
