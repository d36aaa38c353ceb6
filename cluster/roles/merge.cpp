#include "roles/merge.h"

#include "layer/merge.h"
#include "roles/timer.h"

namespace frusta::roles {

Merge::Merge(const Post& post, double delay_ms)
    : post_(post), delay_ms_(delay_ms), answers_(post.role().children.size()) {
  post_.send(plan::director_id, Ready{});
}

void Merge::receive(Message message) {
  for (Answers& answers : answers_.add(std::move(message))) {
    const StageTimer timer(post_.role().rank, record::Stage::merge);
    delay(delay_ms_);
    core::Bytes payload = codec::wrap(answers.codec, layer::merge(answers.layers));
    answers.spans.push_back(timer.finish(payload.size()));
    post_.send(post_.role().parent.value_or(answers.tick.gateway),
               Layer{answers.tick, 1, answers.codec, std::move(answers.spans)}, std::move(payload));
  }
}

}  // namespace frusta::roles
