#include "record/columns.h"

#include <algorithm>

namespace frusta::record {

std::vector<std::string> stages_of(std::span<const Step> steps) {
  std::vector<std::string> stages;
  for (const Step& step : steps) {
    for (const auto& [stage, ms] : step.stage_ms) {
      if (std::ranges::find(stages, stage) == stages.end()) stages.push_back(stage);
    }
  }
  return stages;
}

double stage_ms(const Step& step, std::string_view stage) {
  const auto found = std::ranges::find(step.stage_ms, stage, &std::pair<std::string, double>::first);
  return found == step.stage_ms.end() ? std::numeric_limits<double>::quiet_NaN() : found->second;
}

Step with_stages(Step step, std::span<const std::string> stages) {
  std::vector<std::pair<std::string, double>> times;
  times.reserve(stages.size());
  for (const std::string& stage : stages) times.emplace_back(stage, stage_ms(step, stage));
  step.stage_ms = std::move(times);
  return step;
}

}  // namespace frusta::record
