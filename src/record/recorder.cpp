#include "record/recorder.h"

#include <algorithm>
#include <vector>

#include "core/files.h"
#include "record/layout.h"

namespace frusta::record {
namespace {

auto writing(const std::filesystem::path& path, auto action) {
  h5::prepare();
  try {
    return action();
  } catch (const h5::Failure& failure) {
    throw core::Error("{}: cannot write: {}", path.string(), failure.what());
  }
}

void write_ranks(hid_t file, std::span<const RankInfo> ranks) {
  std::vector<layout::RankRow> rows;
  rows.reserve(ranks.size());
  for (const RankInfo& rank : ranks) {
    rows.push_back({rank.host.c_str(), rank.roles.c_str(), rank.renderer.c_str(), rank.models, rank.triangles,
                    rank.peak_memory_bytes});
  }
  h5::Table::create(file, layout::ranks_table, layout::rank_type()).append(rows.data(), rows.size());
}

void write_attributes(hid_t file, const RunInfo& info, const Origin& origin) {
  h5::write_attribute(file, layout::version_attribute, layout::format_version);
  layout::for_each_attribute(
      file, h5::create_group(file, layout::machine_group), info, origin,
      [](hid_t owner, const char* name, const auto& field) { h5::write_attribute(owner, name, field); });

  const h5::Handle settings = h5::create_group(file, layout::settings_group);
  for (const auto& [name, value] : info.settings) h5::write_attribute(settings, name.c_str(), value);
}

}  // namespace

struct Recorder::State {
  core::PendingFile pending;
  h5::Handle file = h5::create_file(pending.path());
  h5::Table ticks = h5::Table::create(file, layout::ticks_table, layout::tick_type());
  std::vector<Row> unwritten;
  std::vector<Span> by_rank;

  explicit State(const std::filesystem::path& path) : pending(path) { unwritten.reserve(h5::Table::chunk_rows); }

  void write_rows() {
    ticks.append(unwritten.data(), unwritten.size());
    unwritten.clear();
  }

  void add_tick(std::uint32_t tick, std::span<const Span> spans) {
    by_rank.assign(spans.begin(), spans.end());
    std::ranges::sort(by_rank, {}, &Span::rank);
    for (auto span = by_rank.begin(); span != by_rank.end();) {
      Row& row = unwritten.emplace_back(Row{tick, span->rank});
      for (; span != by_rank.end() && span->rank == row.rank; ++span) {
        row[span->stage] += {span->begin_s, span->wall_s, span->bytes};
      }
      if (unwritten.size() == h5::Table::chunk_rows) write_rows();
    }
  }

  void finish(const RunInfo& info) {
    write_rows();
    write_ranks(file, info.ranks);
    write_attributes(file, info, here_and_now());
    ticks.close();
    file.close();
    pending.commit();
  }
};

Recorder::Recorder(const std::filesystem::path& path)
    : state_(writing(path, [&] { return std::make_unique<State>(path); })) {}

Recorder::~Recorder() = default;

void Recorder::add_tick(std::uint32_t tick, std::span<const Span> spans) {
  writing(state_->pending.final_path(), [&] { state_->add_tick(tick, spans); });
}

void Recorder::finish(const RunInfo& info) {
  writing(state_->pending.final_path(), [&] { state_->finish(info); });
}

}  // namespace frusta::record
