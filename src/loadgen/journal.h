#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loadgen/samples.h"
#include "protocol/timing.h"

namespace frusta::loadgen {

/// When a client's poses are due, whether or not it gets to send them.
struct Schedule {
  double origin_s = 0;
  double fps = 60;

  double due_s(std::uint32_t pose_number) const { return origin_s + pose_number / fps; }
  /// The first pose that is due after `time_s`, which is not before the origin.
  std::uint32_t first_after(double time_s) const { return static_cast<std::uint32_t>((time_s - origin_s) * fps) + 1; }
};

/// All that happened to one client, on one clock.
struct Journal {
  struct SentPose {
    std::uint32_t number = 0;
    double sent_s = 0;
    /// Since the oldest pose that it stands for was due: a late generator skips to the newest.
    double late_s = 0;
  };

  struct Frame {
    std::uint32_t pose_number = 0;
    double arrived_s = 0;
    double decoded_s = 0;
    bool is_decoded = true;
    bool is_full_size = true;
    std::uint32_t bytes = 0;
    float allowed_bits_per_s = 0;
    protocol::Timing timing;
  };

  Schedule schedule;
  /// Both in their order.
  std::vector<SentPose> poses;
  std::vector<Frame> frames;
  std::string failure;
  Ending ending = Ending::none;
  double granted_fps = 0;
};

struct Window {
  double begin_s = 0;
  double end_s = 0;
};

/// A pose that was not answered counts with the time that it had waited at `closed_s`.
ClientSamples measure(const Journal& journal, const Window& window, double closed_s);

}  // namespace frusta::loadgen
