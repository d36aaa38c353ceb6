#pragma once

#include <cstdint>
#include <span>

#include "record/origin.h"
#include "record/run.h"
#include "report/html.h"
#include "report/summary.h"

/// The parts of report.html that depend on the run.
namespace frusta::report {

// In answer.cpp: the first lines.
Html answer(const record::RunInfo& info, const record::Machine& machine, const Summary& summary);
Html key_figures(const record::RunInfo& info, const Summary& summary);

// In charts.cpp. `shown` is the ranks that there is room for, in order.
Html stage_rows(const Summary& summary);
Html bytes_chart(const Summary& summary);
Html timeline_chart(const record::RunInfo& info, const Summary& summary, std::span<const std::uint32_t> shown);

// In tables.cpp.
Html settings_list(const record::RunInfo& info);
Html machine_list(const record::Machine& machine);
Html rank_rows(const record::RunInfo& info, const Summary& summary, std::span<const std::uint32_t> shown);

}  // namespace frusta::report
