#include "cli/job.h"

#include <cstdio>
#include <cstdlib>

#include "core/log.h"
#include "launch/launch.h"
#include "link/link.h"
#include "render/context.h"

namespace frusta::cli {
namespace {

/// Without running destructors, since a role may still be at work.
[[noreturn]] void leave(link::Link& link, int status) {
  std::fflush(nullptr);
  const int exit_status = launch::exit_status_of_rank(link.rank(), status);
  link.close(status);
  std::_Exit(exit_status);
}

/// Of the ranks that cannot prepare, the first says why, and all leave.
plan::Plan prepare_together(const Job& job, link::Link& link) {
  std::vector<int> node_of_rank;
  for (const link::Peer& peer : link.peers()) node_of_rank.push_back(peer.node);

  plan::Plan plan;
  std::optional<roles::Failure> failure;
  try {
    plan = job.prepare(std::move(node_of_rank), link.rank() == 0);
  } catch (const std::exception& error) {
    failure = roles::failure_of(error, "");
  }
  const std::optional<int> first = link.first_to_say(failure.has_value());
  if (!first) return plan;

  const bool speaks = first == link.rank();
  if (speaks) {
    const std::string place = link.rank() == 0 ? "" : roles::place_of(link.peers(), link.rank()) + ": ";
    core::log_line(core::Severity::error, place + failure->text);
  }
  leave(link, link.first_to_say(speaks && failure->status == 2) ? 2 : 1);
}

}  // namespace

int run_job(const Job& job, int ranks_wanted, std::span<const std::string> arguments) {
  const std::optional<int> rank = launch::launched_rank();
  if (!rank && ranks_wanted > 1) {
    job.prepare(std::vector<int>(ranks_wanted), true);
    return launch::launch_here(ranks_wanted, arguments);
  }

  link::Link link(rank.has_value());
  if (rank == 0) launch::announce_rank_0();
  roles::Host host(link, prepare_together(job, link));
  render::limit_software_threads(lane_threads(job.content, host.threads()));
  leave(link, host.run(job.make_role));
}

}  // namespace frusta::cli
