#pragma once

#include <map>
#include <vector>

#include "roles/message.h"

namespace frusta::roles {

/// All that a role's children made of one tick.
struct Answers {
  TickId tick;
  std::vector<core::Bytes> layers;
  std::vector<record::Span> spans;
  /// The densest that a child used.
  codec::Codec codec = codec::Codec::raw;
  /// As they arrived.
  std::uint64_t bytes = 0;
  /// When the last one reached this rank, on the system clock.
  double arrived_s = 0;
};

/// Holds layers until every child has answered their tick whole.
class AnswerBox {
 public:
  explicit AnswerBox(std::size_t children) : children_(children) {}

  /// Takes a Layer message, and returns the ticks that it completes, each gateway's in order.
  std::vector<Answers> add(Message message);

 private:
  struct Open {
    Answers answers;
    std::map<RoleId, int> parts_seen;
    std::size_t whole_children = 0;
  };

  std::size_t children_;
  std::map<TickId, Open> open_;
  /// For each gateway, which numbers its ticks from 0.
  std::map<RoleId, std::uint32_t> next_numbers_;
};

}  // namespace frusta::roles
