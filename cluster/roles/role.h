#pragma once

#include <vector>

#include "link/link.h"
#include "plan/plan.h"
#include "roles/message.h"

namespace frusta::roles {

class Host;

/// A role's place in the job, and its way to the others. Safe from any thread.
class Post {
 public:
  Post(Host& host, RoleId id) : host_(&host), id_(id) {}

  RoleId id() const { return id_; }
  const plan::Plan& plan() const;
  const plan::Role& role() const { return plan().roles[id_]; }
  const std::vector<link::Peer>& peers() const;
  /// This rank's share of its processors.
  int threads() const;

  /// Never blocks, whichever rank hosts the other role.
  void send(RoleId to, Head head, core::Bytes payload = {}) const;
  void send_to_all_ranks(const Head& head) const;

  /// Ends the job with this error.
  void fail(const std::exception& error) const;

 private:
  Host* host_;
  RoleId id_;
};

/// A role is made, given its messages one at a time, and destroyed, all on a thread of its own. If it throws, the job
/// ends with that error.
class Role {
 public:
  virtual ~Role() = default;
  virtual void receive(Message message) = 0;
};

}  // namespace frusta::roles
