#pragma once

#include <cstdint>

#include "record/h5.h"
#include "record/origin.h"
#include "record/run.h"

/// The names and types in run.h5, for both its writer and its reader. docs/results.md describes them.
namespace frusta::record::layout {

/// Rises when a name changes its meaning or goes away.
inline constexpr std::uint32_t format_version = 1;

inline constexpr const char* version_attribute = "format_version";
inline constexpr const char* machine_group = "machine";
inline constexpr const char* settings_group = "settings";
inline constexpr const char* ranks_table = "ranks";
inline constexpr const char* ticks_table = "ticks";

/// Calls `visit(owner, name, field)` for each attribute of the file and of its machine group.
void for_each_attribute(hid_t file, hid_t machine, auto& info, auto& origin, auto visit) {
  visit(file, "frusta_version", origin.frusta_version);
  visit(file, "date", origin.date);
  visit(file, "command", info.command);
  visit(file, "scene", info.scene);
  visit(file, "frames", info.frames);
  visit(file, "startup_s", info.startup_s);
  visit(file, "run_s", info.run_s);
  visit(machine, "host", origin.machine.host);
  visit(machine, "system", origin.machine.system);
  visit(machine, "processor", origin.machine.processor);
  visit(machine, "cores", origin.machine.cores);
  visit(machine, "memory_bytes", origin.machine.memory_bytes);
}

/// RankInfo as HDF5 takes and gives it.
struct RankRow {
  const char* host = nullptr;
  const char* roles = nullptr;
  const char* renderer = nullptr;
  std::uint64_t models = 0;
  std::uint64_t triangles = 0;
  std::uint64_t peak_memory_bytes = 0;
};

inline h5::Handle rank_type() {
  const RankRow row;
  h5::Handle type(H5Tcreate(H5T_COMPOUND, sizeof row));
  h5::add_column(type, "host", row, row.host);
  h5::add_column(type, "roles", row, row.roles);
  h5::add_column(type, "renderer", row, row.renderer);
  h5::add_column(type, "models", row, row.models);
  h5::add_column(type, "triangles", row, row.triangles);
  h5::add_column(type, "peak_memory_bytes", row, row.peak_memory_bytes);
  return type;
}

inline h5::Handle tick_type() {
  const Row row;
  h5::Handle type(H5Tcreate(H5T_COMPOUND, sizeof row));
  h5::add_column(type, "tick", row, row.tick);
  h5::add_column(type, "rank", row, row.rank);
  for (std::size_t stage = 0; stage < stage_count; ++stage) {
    const std::string name(names(Stage{})[stage]);
    h5::add_column(type, name + "_begin_s", row, row.stages[stage].begin_s);
    h5::add_column(type, name + "_wall_s", row, row.stages[stage].wall_s);
    h5::add_column(type, name + "_bytes", row, row.stages[stage].bytes);
  }
  return type;
}

}  // namespace frusta::record::layout
