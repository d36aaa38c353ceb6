#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "roles/director.h"

namespace frusta::cli {

/// What every command that runs a job has: where its results go, and how its director watches it.
struct RunOptions {
  roles::DirectorSettings director{.started_at_s = core::system_time_s()};

  std::vector<Option> options(bool needs_folder);
  /// Throws InputError if the results cannot go where they should.
  void check_folder() const;
  std::string report_path() const;
};

}  // namespace frusta::cli
