#pragma once

#include "roles/answers.h"
#include "roles/role.h"

namespace frusta::roles {

/// Answers each tick with its children's layers, less what they hide of each other.
class Merge : public Role {
 public:
  explicit Merge(const Post& post);
  void receive(Message message) override;

 private:
  Post post_;
  AnswerBox answers_;
};

}  // namespace frusta::roles
