#include "roles/director.h"

#include "core/log.h"
#include "report/report.h"
#include "roles/host.h"
#include "roles/results.h"

namespace frusta::roles {

Director::Director(const Post& post, DirectorSettings settings)
    : post_(post),
      settings_(std::move(settings)),
      summary_{.run = settings_.run},
      unready_roles_(post.plan().roles.size() - 1),
      beats_missed_(post.plan().ranks),
      busy_gateways_(post.plan().all(plan::Kind::gateway).size()),
      ranks_to_answer_(post.plan().ranks) {
  for (int rank = 0; rank < post.plan().ranks; ++rank) {
    summary_.run.ranks.push_back({.host = post.peers()[rank].host, .roles = post.plan().describe(rank)});
  }
}

template <class Other>
void Director::on(const Other&, const Message& message) {
  throw core::Error("the director got a message of kind {}", message.head.index());
}

void Director::receive(Message message) {
  if (!has_stopped_) std::visit([&](auto& head) { on(head, message); }, message.head);
}

void Director::on(const Ready& ready, const Message& message) {
  const plan::Role& role = post_.plan().roles[message.from];
  if (role.kind == plan::Kind::content) {
    record::RankInfo& rank = summary_.run.ranks[role.rank];
    rank.renderer = ready.renderer;
    rank.models += role.models.size();
    rank.triangles += ready.triangles;
    ++renderers_[fmt::format("{} ({})", ready.is_software ? "in software" : "on a GPU", ready.renderer)];
    bounds_.add(ready.bounds);
  }
  warnings_.insert(ready.warnings.begin(), ready.warnings.end());
  if (--unready_roles_ == 0) start();
}

void Director::start() {
  for (const std::string& warning : warnings_) core::log_warning("{}", warning);
  for (const auto& [renderer, count] : renderers_) {
    core::log_info("{} content {} {}", count, count == 1 ? "rank draws" : "ranks draw", renderer);
  }
  summary_.renderer = summary_.run.ranks[post_.plan().roles[post_.plan().all(plan::Kind::content)[0]].rank].renderer;

  // Only a job that has loaded replaces earlier results.
  clear_results_folder(settings_.folder);
  recorder_.emplace(settings_.folder / run_name);
  progress_.emplace("frames", settings_.frames, settings_.logs_to_terminal);
  epoch_s_ = core::system_time_s();
  summary_.run.startup_s = epoch_s_ - settings_.started_at_s;
  for (const RoleId gateway : post_.plan().all(plan::Kind::gateway)) post_.send(gateway, Start{bounds_});
}

void Director::on(TickDone& done, const Message&) {
  for (record::Span& span : done.spans) {
    span.begin_s -= epoch_s_;
    if (span.stage == record::Stage::draw) summary_.rectangle_bytes += span.bytes;
    if (span.stage == record::Stage::pack) summary_.content_bytes += span.bytes;
  }
  recorder_->add_tick(ticks_++, done.spans);
  summary_.run.frames += done.frames;
  summary_.run.run_s = core::system_time_s() - epoch_s_;
  progress_->show(summary_.run.frames);
}

void Director::on(const Finished& finished, const Message& message) {
  frame_ = picture_of(message.payload, finished.frame_size);
  if (--busy_gateways_ == 0) post_.send_to_all_ranks(RollCall{});
}

void Director::on(const Heartbeat& heartbeat, const Message&) {
  summary_.run.ranks[heartbeat.rank].peak_memory_bytes = heartbeat.peak_memory_bytes;
  if (heartbeat.rank == post_.role().rank) count_silence();
  beats_missed_[heartbeat.rank] = 0;
  if (heartbeat.is_last && --ranks_to_answer_ == 0) finish();
}

void Director::count_silence() {
  for (int rank = 0; rank < post_.plan().ranks; ++rank) {
    if (beats_missed_[rank]++ * heartbeat_period_s < settings_.timeout_s) continue;
    const std::string text =
        fmt::format("{} has been silent for {} s", place_of(post_.peers(), rank), settings_.timeout_s);
    on(Failure{1, text}, {});
    return;
  }
}

void Director::on(const Interrupted& interrupted, const Message& message) {
  if (unready_roles_ != 0) return on(Failure{1, "interrupted"}, message);
  for (const RoleId gateway : post_.plan().all(plan::Kind::gateway)) post_.send(gateway, interrupted);
}

void Director::on(const Failure& failure, const Message&) {
  progress_.reset();
  core::log_line(core::Severity::error, failure.text);
  has_stopped_ = true;
  post_.send_to_all_ranks(Stop{failure.status});
}

void Director::finish() {
  progress_.reset();
  recorder_->finish(summary_.run);
  report::write_report(settings_.folder / run_name, frame_, settings_.folder / report_name);
  settings_.on_finished(summary_);
  has_stopped_ = true;
  post_.send_to_all_ranks(Stop{0});
}

}  // namespace frusta::roles
