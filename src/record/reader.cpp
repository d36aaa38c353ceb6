#include "record/reader.h"

#include <algorithm>
#include <vector>

#include "record/layout.h"

namespace frusta::record {
namespace {

auto reading(const std::filesystem::path& path, auto action) {
  h5::prepare();
  try {
    return action();
  } catch (const h5::Failure& failure) {
    throw core::InputError("{}: cannot read: {}", path.string(), failure.what());
  }
}

h5::Handle open_known_version(const std::filesystem::path& path) {
  h5::Handle file = h5::open_file(path);
  if (h5::check(H5Aexists(file, layout::version_attribute)) == 0) throw h5::Failure("it is not the record of a run");
  std::uint32_t version = 0;
  h5::read_attribute(file, layout::version_attribute, version);
  if (version > layout::format_version) {
    throw h5::Failure("it has format version {}, and this Frusta reads up to version {}", version,
                      layout::format_version);
  }
  return file;
}

void read_attributes(hid_t file, RunInfo& info, Origin& origin) {
  layout::for_each_attribute(
      file, h5::Handle(H5Gopen2(file, layout::machine_group, H5P_DEFAULT)), info, origin,
      [](hid_t owner, const char* name, auto& field) { h5::read_attribute(owner, name, field); });

  const h5::Handle settings(H5Gopen2(file, layout::settings_group, H5P_DEFAULT));
  for (const std::string& name : h5::attribute_names(settings)) {
    h5::read_attribute(settings, name.c_str(), info.settings.emplace_back(name, "").second);
  }
}

std::vector<RankInfo> read_ranks(hid_t file) {
  const h5::Table table = h5::Table::open(file, layout::ranks_table, layout::rank_type());
  if (table.size() > max_ranks) throw h5::Failure("it has {} ranks; the limit is {}", table.size(), max_ranks);
  std::vector<layout::RankRow> rows(table.size());
  table.read(0, rows.size(), rows.data());

  std::vector<RankInfo> ranks;
  ranks.reserve(rows.size());
  for (const layout::RankRow& row : rows) {
    ranks.push_back({h5::take_text(row.host), h5::take_text(row.roles), h5::take_text(row.renderer),
                     static_cast<std::uint32_t>(row.models), row.triangles, row.peak_memory_bytes});
  }
  return ranks;
}

void check_row(const Row& row, std::size_t rank_count) {
  if (row.rank >= rank_count) throw h5::Failure("tick {} has rank {} of {}", row.tick, row.rank, rank_count);
  for (const Work& work : row.stages) {
    if (std::isinf(work.begin_s) || !std::isfinite(work.wall_s)) {
      throw h5::Failure("tick {} has an impossible time on rank {}", row.tick, row.rank);
    }
  }
}

}  // namespace

struct Reader::State {
  std::filesystem::path path;
  h5::Handle file = open_known_version(path);
  h5::Table ticks = h5::Table::open(file, layout::ticks_table, layout::tick_type());
  RunInfo info;
  Origin origin;

  explicit State(std::filesystem::path run_file) : path(std::move(run_file)) {
    read_attributes(file, info, origin);
    info.ranks = read_ranks(file);
  }

  void for_each_row(const std::function<void(const Row&)>& visit) const {
    const std::size_t row_count = ticks.size();
    std::vector<Row> rows;
    for (std::size_t first = 0; first < row_count; first += rows.size()) {
      rows.resize(std::min(h5::Table::chunk_rows, row_count - first));
      ticks.read(first, rows.size(), rows.data());
      for (const Row& row : rows) {
        check_row(row, info.ranks.size());
        visit(row);
      }
    }
  }
};

Reader::Reader(const std::filesystem::path& path)
    : state_(reading(path, [&] { return std::make_unique<State>(path); })) {}

Reader::~Reader() = default;

const RunInfo& Reader::info() const { return state_->info; }

const Origin& Reader::origin() const { return state_->origin; }

void Reader::for_each_row(const std::function<void(const Row&)>& visit) const {
  reading(state_->path, [&] { state_->for_each_row(visit); });
}

}  // namespace frusta::record
