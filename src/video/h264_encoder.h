#pragma once

#include <cstdint>

#include "geometry/view.h"
#include "image/picture.h"
#include "video/ffmpeg.h"

namespace frusta::video {

struct EncoderSettings {
  geometry::Size size;
  double fps = 30;
  int threads = 1;
};

/// Turns pictures into H.264: 4:2:0, BT.709, limited range, no B-frames. The stream has the size padded to even, and
/// its parameter sets are in the context, not in the packets.
class H264Encoder {
 public:
  /// Takes the first encoder that opens. Throws core::Error, with the remedy, if none does.
  explicit H264Encoder(const EncoderSettings& settings);

  const AVCodecContext& context() const { return *context_; }

  /// Call receive() until it returns null after each of these.
  void send(const image::Picture<image::Rgba>& picture);
  void send_end();

  /// The next packet, or null if none is ready. It is valid until the next call, and its times count frames.
  AVPacket* receive();

 private:
  geometry::Size size_;
  Owned<AVCodecContext> context_;
  Owned<AVFrame> frame_;
  Owned<AVPacket> packet_;
  std::int64_t frames_sent_ = 0;
};

}  // namespace frusta::video
