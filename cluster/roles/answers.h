#pragma once

#include <map>
#include <optional>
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
};

/// Holds layers until every child has answered their tick. Children answer in order, so ticks complete in order.
class AnswerBox {
 public:
  explicit AnswerBox(std::size_t children) : children_(children) {}

  /// Takes a Layer message. Returns the tick's answers if it was the last.
  std::optional<Answers> add(Message message);

 private:
  std::size_t children_;
  std::map<TickId, Answers> open_;
};

}  // namespace frusta::roles
