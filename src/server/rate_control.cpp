#include "server/rate_control.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "protocol/limits.h"

namespace frusta::server {
namespace {

constexpr std::array scales = {1.0, 3.0 / 4, 1.0 / 2, 1.0 / 3, 1.0 / 4};
constexpr double min_bits_per_s = 100e3;
/// A frame of one packet gains nothing from being smaller.
constexpr double packet_bytes = 1500;

/// A round has enough frames to find a lucky one, unless they are so slow that it cannot wait for them.
constexpr std::size_t round_frames = 8;
constexpr double round_s = 0.4;
constexpr std::size_t slow_round_frames = 3;
constexpr double slow_round_s = 0.6;

/// A load is a crossing's time over the time that it may take.
constexpr double overload = 1.25;
constexpr double load_after_cut = 0.75;
constexpr double light_load = 0.5;

/// What each round multiplies by.
constexpr double fast_climb = 1.4;
constexpr double slow_climb = 1.05;
constexpr double noise_fade = 0.98;

/// A larger picture needs this much more than the least bit rate for it, and this long without trouble.
constexpr double enlarging_margin = 1.5;
constexpr double calm_s = 2;

/// Below it a smaller picture looks better than a coarser one.
double least_bits_per_pixel(video::StreamCodec codec) { return codec == video::StreamCodec::jpeg ? 0.3 : 0.04; }

}  // namespace

RateControl::RateControl(video::StreamCodec codec, double fps, double max_bits_per_s)
    : codec_(codec), fps_(fps), max_bits_per_s_(max_bits_per_s), bits_per_s_(max_bits_per_s) {}

geometry::Size RateControl::reduced(geometry::Size view) const {
  const auto scaled = [this](int side) {
    return std::max(static_cast<int>(std::lround(side * scales[step_])), protocol::min_view_side);
  };
  return {scaled(view.width), scaled(view.height)};
}

void RateControl::observe(const Receipt& receipt, geometry::Size view) {
  // A client that claims more time than has passed must not make the delay negative.
  const double arrived_s = std::max(receipt.acknowledged_s - receipt.held_s, receipt.sent_s);
  const double trip_s = arrived_s - receipt.sent_s;
  delay_s_ = std::min(delay_s_, trip_s);
  // A client that is busy with one frame may not see the next arrive.
  const double started_s = std::max(receipt.sent_s + delay_s_, last_acknowledged_s_);
  const double crossing_s = std::max(arrived_s - started_s - noise_s_, 0.0);
  last_acknowledged_s_ = receipt.acknowledged_s;
  if (!receipt.is_typical || receipt.bytes == 0) return;

  if (round_.bytes.empty()) round_.start_s = receipt.sent_s;
  round_.bytes.push_back(receipt.bytes);
  round_.crossing_s += crossing_s;
  round_.least_s_per_byte = std::min(round_.least_s_per_byte, crossing_s / static_cast<double>(receipt.bytes));
  round_.least_trip_s = std::min(round_.least_trip_s, trip_s);
  round_.is_held_back |= receipt.is_held_back;
  if (is_round_complete(receipt.acknowledged_s)) end_round(receipt.acknowledged_s, view);
}

bool RateControl::is_round_complete(double now_s) const {
  return (round_.bytes.size() >= round_frames && now_s - round_.start_s >= round_s) ||
         (round_.bytes.size() >= slow_round_frames && round_.crossing_s >= slow_round_s);
}

void RateControl::end_round(double now_s, geometry::Size view) {
  std::ranges::sort(round_.bytes);
  const auto bytes = static_cast<double>(round_.bytes[round_.bytes.size() / 2]);
  const Crossing crossing{bytes, bytes * round_.least_s_per_byte};
  noise_s_ *= noise_fade;
  if (trial_ && crossing.bytes < 0.6 * trial_->before.bytes && crossing.time_s > 0.8 * trial_->before.time_s) {
    undo_cut();
    choose_step(now_s, view);
  } else {
    // In this order, so that the size follows only a bit rate that has stood for a round.
    choose_step(now_s, view);
    follow(crossing, now_s);
  }
  round_ = {};
}

void RateControl::undo_cut() {
  bits_per_s_ = trial_->bits_per_s;
  noise_s_ += trial_->before.time_s;
  delay_s_ = round_.least_trip_s;
  may_enlarge_s_ = 0;
  trial_.reset();
}

void RateControl::follow(const Crossing& crossing, double now_s) {
  // Above 60 fps the time is too short to measure, and below 15 too long to wait.
  const double load = crossing.time_s / std::clamp(1 / fps_, 1.0 / 60, 1.0 / 15);
  if (load > overload && crossing.bytes > packet_bytes) {
    if (!trial_) trial_ = {crossing, bits_per_s_};
    const double used_bits_per_s = std::min(8 * crossing.bytes * fps_, bits_per_s_);
    bits_per_s_ = std::max(used_bits_per_s * load_after_cut / load, min_bits_per_s);
    may_enlarge_s_ = now_s + calm_s;
  } else {
    trial_.reset();
    // A rate that the frames do not use is untested, and would swamp the link when they next need it.
    if (load < 1) bits_per_s_ *= load < light_load && round_.is_held_back ? fast_climb : slow_climb;
  }
  bits_per_s_ = std::min(bits_per_s_, max_bits_per_s_);
}

void RateControl::choose_step(double now_s, geometry::Size view) {
  // A link that carries all that the server allows gets the whole size.
  const double whole = std::min(least_bits_per_pixel(codec_) * view.width * view.height * fps_, max_bits_per_s_ / 2);
  const auto largest_for = [whole](double bits_per_s) {
    std::size_t step = 0;
    while (step + 1 < scales.size() && bits_per_s < whole * scales[step] * scales[step]) ++step;
    return step;
  };
  step_ = std::max(step_, largest_for(bits_per_s_));
  if (now_s >= may_enlarge_s_) step_ = std::min(step_, largest_for(bits_per_s_ / enlarging_margin));
}

}  // namespace frusta::server
