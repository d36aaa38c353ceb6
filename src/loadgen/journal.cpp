#include "loadgen/journal.h"

#include <algorithm>

namespace frusta::loadgen {
namespace {

static_assert(names(protocol::Leg{}).size() == static_cast<std::size_t>(Stage::link));

std::vector<float> latencies_ms(const Journal& journal, const Window& window, double closed_s) {
  std::vector<float> latencies;
  const std::uint32_t end = journal.schedule.first_after(window.end_s);
  auto answer = journal.frames.begin();
  for (std::uint32_t pose = journal.schedule.first_after(window.begin_s); pose < end; ++pose) {
    answer = std::find_if(answer, journal.frames.end(), [pose](const Journal::Frame& frame) {
      return frame.is_decoded && frame.pose_number >= pose;
    });
    const double answered_s = answer == journal.frames.end() ? closed_s : answer->decoded_s;
    latencies.push_back(1000 * (answered_s - journal.schedule.due_s(pose)));
  }
  return latencies;
}

/// How far the generator was behind with its poses at `time_s`, and thus with reading its sockets.
double lag_s(const std::vector<Journal::SentPose>& poses, double time_s) {
  const auto next = std::ranges::upper_bound(poses, time_s, {}, &Journal::SentPose::sent_s);
  const double last_late_s = next == poses.begin() ? 0 : next[-1].late_s;
  const double overdue_s = next == poses.end() ? 0 : time_s - (next->sent_s - next->late_s);
  return std::max({0.0, last_late_s, overdue_s});
}

/// What the server and the generator do not account for is the link's.
void add_stages(ClientSamples& samples, const Journal& journal, std::size_t index) {
  const Journal::Frame& frame = journal.frames[index];
  const auto pose = std::ranges::lower_bound(journal.poses, frame.pose_number, {}, &Journal::SentPose::number);
  if (pose == journal.poses.end() || pose->number != frame.pose_number) return;
  // A second frame of a pose did not set out when the pose was sent.
  if (index != 0 && journal.frames[index - 1].pose_number == frame.pose_number) return;

  double rest_ms = 1000 * (frame.arrived_s - pose->sent_s);
  for (std::size_t leg = 0; leg < frame.timing.legs.size(); ++leg) {
    const auto [ms, rank] = frame.timing.legs[leg];
    add(samples.stages, {static_cast<Stage>(leg), static_cast<std::int32_t>(rank), ms});
    rest_ms -= ms;
  }
  rest_ms = std::max(rest_ms, 0.0);
  const double unread_ms = std::min(1000 * lag_s(journal.poses, frame.arrived_s), rest_ms);
  add(samples.stages, {Stage::link, -1, rest_ms - unread_ms});
  add(samples.stages, {Stage::generator, -1, unread_ms + 1000 * (pose->late_s + frame.decoded_s - frame.arrived_s)});
  ++samples.timed_frames;
}

}  // namespace

ClientSamples measure(const Journal& journal, const Window& window, double closed_s) {
  ClientSamples samples{.latencies_ms = latencies_ms(journal, window, closed_s),
                        .failure = journal.failure,
                        .ending = journal.ending,
                        .granted_fps = journal.granted_fps};
  for (std::size_t i = 0; i < journal.frames.size(); ++i) {
    const Journal::Frame& frame = journal.frames[i];
    if (!frame.is_decoded) ++samples.decode_errors;
    if (!frame.is_decoded || frame.decoded_s <= window.begin_s || frame.decoded_s > window.end_s) continue;
    samples.frames.push_back({
        .decoded_s = static_cast<float>(frame.decoded_s - window.begin_s),
        .age_ms = static_cast<float>(1000 * (frame.decoded_s - journal.schedule.due_s(frame.pose_number))),
        .allowed_mbit_per_s = frame.allowed_bits_per_s / 1e6F,
        .bytes = frame.bytes,
        .is_full_size = frame.is_full_size,
    });
    samples.content_bytes += frame.timing.content_bytes;
    samples.rectangle_bytes += frame.timing.rectangle_bytes;
    add_stages(samples, journal, i);
  }
  if (samples.timed_frames == 0) {
    for (std::size_t i = 0; i < journal.frames.size(); ++i) add_stages(samples, journal, i);
  }
  return samples;
}

}  // namespace frusta::loadgen
