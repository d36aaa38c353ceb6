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
  auto oldest = open_.lower_bound({layer.tick.gateway, 0});
  while (oldest != open_.end() && oldest->first.gateway == layer.tick.gateway &&
         oldest->second.whole_children == children_) {
    complete.push_back(std::move(oldest->second.answers));
    oldest = open_.erase(oldest);
  }
  return complete;
}

}  // namespace frusta::roles
