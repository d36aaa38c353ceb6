#include "roles/live_gateway.h"

#include <algorithm>

#include "layer/resolve.h"
#include "roles/timer.h"
#include "video/mp4_writer.h"

namespace frusta::roles {

using protocol::Leg;
using record::Stage;

protocol::Timing timing_of(const Answers& answers, double issued_s, std::size_t frames) {
  protocol::Timing timing;
  double drawn_s = issued_s;
  double longest_merge_s = 0;
  std::uint64_t content_bytes = 0;
  std::uint64_t rectangle_bytes = 0;
  for (const record::Span& span : answers.spans) {
    if (span.stage == Stage::draw) rectangle_bytes += span.bytes;
    if (span.stage == Stage::pack) content_bytes += span.bytes;
    if (span.stage == Stage::pack && span.begin_s + span.wall_s > drawn_s) {
      drawn_s = span.begin_s + span.wall_s;
      timing[Leg::draw].rank = span.rank;
    }
    if (span.stage == Stage::merge && span.wall_s > longest_merge_s) {
      longest_merge_s = span.wall_s;
      timing[Leg::merge].rank = span.rank;
    }
  }
  drawn_s = std::min(drawn_s, answers.arrived_s);  // Another node's clock may be ahead.
  timing[Leg::draw].ms = static_cast<float>(1e3 * (drawn_s - issued_s));
  timing[Leg::merge].ms = static_cast<float>(1e3 * (answers.arrived_s - drawn_s));
  timing.content_bytes = content_bytes / frames;
  timing.rectangle_bytes = rectangle_bytes / frames;
  return timing;
}

LiveGateway::LiveGateway(const Post& post, const light::Settings& light, double delay_ms)
    : post_(post),
      reception_(*post.plan().find(plan::Kind::reception)),
      delay_ms_(delay_ms),
      backdrop_(light),
      answers_(post.role().children.size()),
      pool_(post.threads()) {
  video::encoder_name();  // Loads the encoder, or says why not, before anyone connects.
  post_.send(plan::director_id, Ready{});
}

void LiveGateway::receive(Message message) {
  if (auto* order = std::get_if<Order>(&message.head)) {
    issue(std::move(*order));
  } else if (const auto* gone = std::get_if<ClientGone>(&message.head)) {
    finisher_.post([this, client = gone->client] { encoders_.erase(client); });
  } else {
    for (Answers& answers : answers_.add(std::move(message))) {
      finisher_.post(post_.guarded([this, issued = std::move(issued_.front()), answers = std::move(answers)]() mutable {
        finish(issued, std::move(answers));
      }));
      issued_.pop_front();
    }
  }
}

void LiveGateway::issue(Order order) {
  finisher_.post([this, requests = order.requests] {
    for (const server::Request& request : requests) encoders_.try_emplace(request.client);
  });
  issued_.push_back({std::move(order.requests), core::system_time_s()});
  const Tick tick{{post_.id(), ticks_++}, std::move(order.moment)};
  for (const RoleId content : post_.plan().all(plan::Kind::content)) post_.send(content, tick);
}

void LiveGateway::finish(const Issued& issued, Answers answers) {
  const protocol::Timing timing = timing_of(answers, issued.at_s, issued.requests.size());
  const std::vector<layer::Patch> patches = layer::sorted_patches(answers.layers);

  std::vector<std::optional<std::array<record::Span, 2>>> spans(issued.requests.size());
  pool_.for_each(spans.size(), [&](std::size_t view) {
    const auto encoder = encoders_.find(issued.requests[view].client);
    if (encoder == encoders_.end()) return;
    const auto in_view = std::ranges::equal_range(
        patches, view, {}, [](const layer::Patch& patch) -> std::size_t { return patch.header.view; });
    spans[view] = make_frame(issued.requests[view], in_view, encoder->second, timing, answers.arrived_s);
  });

  TickDone done{.spans = std::move(answers.spans)};
  for (auto& frame : spans) {
    if (!frame) continue;
    if (done.frames++ == 0) frame->front().bytes = answers.bytes;
    done.spans.insert(done.spans.end(), frame->begin(), frame->end());
  }
  post_.send(reception_, OrderDone{});
  post_.send(plan::director_id, std::move(done));
}

std::array<record::Span, 2> LiveGateway::make_frame(const server::Request& request,
                                                    std::span<const layer::Patch> patches,
                                                    video::StreamEncoder& encoder, protocol::Timing timing,
                                                    double arrived_s) {
  const int rank = post_.role().rank;
  const StageTimer resolving(rank, Stage::resolve);
  const layer::Frame frame = layer::resolve(patches, request.view, backdrop_, layer::Planes::color, pool_);
  const record::Span resolved = resolving.finish();

  const StageTimer encoding(rank, Stage::video);
  delay(delay_ms_);
  video::CodedFrame coded = encoder.encode(frame.color, request.stream);
  const record::Span encoded = encoding.finish(coded.bytes.size());

  // It queued behind frames that were resolved and encoded in about the same proportion.
  const double ms_per_own_s = 1e3 * (core::system_time_s() - arrived_s) / (resolved.wall_s + encoded.wall_s);
  timing[Leg::wait] = {request.waited_ms, 0};
  timing[Leg::resolve] = {static_cast<float>(resolved.wall_s * ms_per_own_s), resolved.rank};
  timing[Leg::encode] = {static_cast<float>(encoded.wall_s * ms_per_own_s), encoded.rank};
  post_.send(reception_, Coded{request, timing, coded.is_key, coded.is_sharp}, std::move(coded.bytes));
  return {resolved, encoded};
}

}  // namespace frusta::roles
