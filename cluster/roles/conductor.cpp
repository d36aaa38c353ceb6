#include "roles/conductor.h"

#include "core/log.h"
#include "core/serial.h"
#include "loadgen/verdict.h"

namespace frusta::roles {

Conductor::Conductor(const Post& post, ConductorSettings settings) : post_(post), settings_(std::move(settings)) {
  post_.send(plan::director_id, Ready{});
}

void Conductor::receive(Message message) {
  if (const auto* serving = std::get_if<Serving>(&message.head)) {
    settings_.server = *serving;
    begin_step();
  } else if (std::holds_alternative<Start>(message.head)) {
    begin_step();
  } else if (std::holds_alternative<ShareJoined>(message.head)) {
    if (++joined_ < generators_.size()) return;
    for (const RoleId generator : generators_) post_.send(generator, Measure{});
  } else if (std::holds_alternative<Interrupted>(message.head)) {
    if (steps_.empty()) throw core::Error("interrupted before the first step ended");
    core::log_warning("interrupted: the results are those of the {} steps that ended", steps_.size());
    conclude();
  } else {
    core::ByteReader reader(message.payload);
    core::deserialize(reader, samples_[message.from]);
    if (samples_.size() == generators_.size()) end_step();
  }
}

void Conductor::begin_step() {
  const std::vector<std::uint32_t>& listed = settings_.client_counts;
  std::optional<std::uint32_t> clients;
  if (listed.empty()) clients = loadgen::next_client_count(steps_, settings_.max_clients);
  if (steps_.size() < listed.size()) clients = listed[steps_.size()];
  if (!clients) return conclude();

  generators_ = post_.plan().all(plan::Kind::load);
  generators_.resize(std::min<std::size_t>(generators_.size(), *clients));
  joined_ = 0;
  const auto first_of = [&](std::size_t share) {
    return static_cast<std::uint32_t>(share * *clients / generators_.size());
  };
  for (std::size_t i = 0; i < generators_.size(); ++i) {
    post_.send(generators_[i], Share{settings_.server.url, settings_.server.fingerprint, first_of(i),
                                     first_of(i + 1) - first_of(i), *clients});
  }
}

void Conductor::end_step() {
  std::vector<loadgen::Samples> shares;
  for (auto& [generator, samples] : std::exchange(samples_, {})) shares.push_back(std::move(samples));
  const record::Step& step = steps_.emplace_back(loadgen::summarize(shares, settings_.targets));
  core::log_info("{} {}: {:.1f} frames a second at least, {:.0f} ms median latency; {}", step.clients,
                 step.clients == 1 ? "client" : "clients", step.fps_min, step.latency_ms_p50,
                 step.shortfall.empty() ? "holds" : step.shortfall);
  begin_step();
}

void Conductor::conclude() {
  if (!settings_.on_concluded) return;
  std::exchange(settings_.on_concluded, {})(loadgen::conclude(steps_, settings_.targets));
  post_.send(plan::director_id, Finished{});
}

}  // namespace frusta::roles
