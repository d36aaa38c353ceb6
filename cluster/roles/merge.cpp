#include "roles/merge.h"

#include "layer/merge.h"
#include "roles/timer.h"

namespace frusta::roles {

Merge::Merge(const Post& post) : post_(post), answers_(post.role().children.size()) {
  post_.send(plan::director_id, Ready{});
}

void Merge::receive(Message message) {
  const StageTimer timer(post_.role().rank, record::Stage::merge);
  std::optional<Answers> answers = answers_.add(std::move(message));
  if (!answers) return;

  core::Bytes payload = codec::wrap(answers->codec, layer::merge(answers->layers));
  answers->spans.push_back(timer.finish(payload.size()));
  post_.send(post_.role().parent.value_or(answers->tick.gateway),
             Layer{answers->tick, answers->codec, std::move(answers->spans)}, std::move(payload));
}

}  // namespace frusta::roles
