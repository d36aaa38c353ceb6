#include "cli/run_options.h"

#include "roles/results.h"

namespace frusta::cli {

std::vector<Option> RunOptions::options(bool needs_folder) {
  return {
      {"-o,--output", "DIR", "Where the results go",
       [this](const std::string& text) {
         if (text.empty()) throw core::InputError("expected a folder");
         director.folder = text;
       },
       needs_folder},
      flag("--force", "Replace earlier results in DIR", director.force),
      {"--timeout", "SECONDS", "End the job if a rank is silent for so long (default: 60)",
       [this](const auto& text) { director.timeout_s = number_in(text, 2, 1e6); }},
  };
}

void RunOptions::check_folder() const {
  if (!director.folder.empty()) roles::check_results_folder(director.folder, director.force);
}

std::string RunOptions::report_path() const { return director.folder / roles::report_name; }

}  // namespace frusta::cli
