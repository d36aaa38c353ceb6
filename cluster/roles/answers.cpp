#include "roles/answers.h"

#include <algorithm>

namespace frusta::roles {

std::vector<Answers> AnswerBox::add(Message message) {
  const Layer& layer = std::get<Layer>(message.head);
  Open& open = open_[layer.tick];
  if (++open.parts_seen[message.from] == layer.parts) ++open.whole_children;
  Answers& answers = open.answers;
  answers.tick = layer.tick;
  answers.codec = std::max(answers.codec, layer.codec);
  answers.bytes += message.payload.size();
  answers.arrived_s = message.arrived_s;
  answers.spans.insert(answers.spans.end(), layer.spans.begin(), layer.spans.end());
  answers.layers.push_back(codec::unwrap(layer.codec, std::move(message.payload)));

  std::vector<Answers> complete;
  for (std::uint32_t& number = next_numbers_[layer.tick.gateway];; ++number) {
    const auto next = open_.find({layer.tick.gateway, number});
    if (next == open_.end() || next->second.whole_children < children_) break;
    complete.push_back(std::move(open_.extract(next).mapped().answers));
  }
  return complete;
}

}  // namespace frusta::roles
