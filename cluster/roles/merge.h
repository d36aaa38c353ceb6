#pragma once

#include "roles/answers.h"
#include "roles/role.h"

namespace frusta::roles {

/// Answers each tick with its children's layers, less what they hide of each other.
class Merge : public Role {
 public:
  /// `delay_ms` is added to each tick, to try out a load test.
  explicit Merge(const Post& post, double delay_ms = 0);
  void receive(Message message) override;

 private:
  Post post_;
  double delay_ms_;
  AnswerBox answers_;
};

}  // namespace frusta::roles
