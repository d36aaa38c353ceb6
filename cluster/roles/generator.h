#pragma once

#include <semaphore>
#include <thread>
#include <tuple>

#include "loadgen/samples.h"
#include "loadgen/settings.h"
#include "roles/role.h"

namespace frusta::roles {

/// The payload of Sampled.
struct ShareOutcome {
  loadgen::Samples samples;
  /// Its text is empty if the share was measured.
  Failure failure;

  static auto members(auto& self) { return std::tie(self.samples, self.failure); }
};

/// Runs its share of each step of a load test.
class Generator : public Role {
 public:
  Generator(const Post& post, loadgen::Settings settings);
  ~Generator() override;
  void receive(Message message) override;

 private:
  Post post_;
  loadgen::Settings settings_;
  std::counting_semaphore<> may_measure_{0};
  std::jthread clients_;
};

}  // namespace frusta::roles
