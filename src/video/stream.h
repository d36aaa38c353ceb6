#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "core/bytes.h"
#include "image/picture.h"

namespace frusta::video {

enum class StreamCodec : std::uint8_t { h264, jpeg };
constexpr auto names(StreamCodec) { return std::to_array<std::string_view>({"h264", "jpeg"}); }

/// How to code one frame of a live stream. Any of it may change from frame to frame, as may the picture's size.
struct StreamSettings {
  StreamCodec codec = StreamCodec::h264;
  /// The stream stays under it, and takes less where that already looks right.
  double max_bits_per_s = 20e6;
  double fps = 60;
  bool needs_key_frame = false;
};

struct CodedFrame {
  /// Annex B with the parameter sets before each key frame, or one JPEG file.
  core::Bytes bytes;
  bool is_key = false;
  /// The bit rate did not hold its quality back.
  bool is_sharp = false;
};

/// One picture in, one frame out, on the caller's thread.
class StreamEncoder {
 public:
  StreamEncoder();
  ~StreamEncoder();

  CodedFrame encode(const image::Picture<image::Rgba>& picture, const StreamSettings& settings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frusta::video
