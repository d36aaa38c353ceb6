#include "roles/answers.h"

#include <algorithm>

namespace frusta::roles {

std::optional<Answers> AnswerBox::add(Message message) {
  const Layer& layer = std::get<Layer>(message.head);
  Answers& answers = open_[layer.tick];
  answers.tick = layer.tick;
  answers.codec = std::max(answers.codec, layer.codec);
  answers.bytes += message.payload.size();
  answers.spans.insert(answers.spans.end(), layer.spans.begin(), layer.spans.end());
  answers.layers.push_back(codec::unwrap(layer.codec, std::move(message.payload)));
  if (answers.layers.size() < children_) return std::nullopt;
  return std::move(open_.extract(layer.tick).mapped());
}

}  // namespace frusta::roles
