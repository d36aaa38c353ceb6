#pragma once

#include <semaphore>
#include <thread>

#include "loadgen/settings.h"
#include "roles/role.h"

namespace frusta::roles {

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
