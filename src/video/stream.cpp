#include "video/stream.h"

#include <optional>

#include "video/h264_encoder.h"
#include "video/jpeg_stream.h"

namespace frusta::video {

namespace {

/// How many frames that seem sharp are not believed, after one that was not.
constexpr int frames_of_doubt = 2;

}  // namespace

struct StreamEncoder::State {
  int doubted_frames = 0;
  std::optional<H264Encoder> h264;
  JpegStream jpeg;
};

StreamEncoder::StreamEncoder() : state_(std::make_unique<State>()) {}

StreamEncoder::~StreamEncoder() = default;

CodedFrame StreamEncoder::encode(const image::Picture<image::Rgba>& picture, const StreamSettings& settings) {
  const RateCap cap = rate_cap(settings.max_bits_per_s, settings.fps);
  std::optional<H264Encoder>& h264 = state_->h264;
  if (settings.codec == StreamCodec::jpeg) {
    h264.reset();
    return state_->jpeg.encode(picture, cap);
  }

  const geometry::Size size{picture.width, picture.height};
  if (!h264 || h264->size() != size || !h264->try_set_cap(cap)) {
    h264.emplace(EncoderSettings{.size = size, .fps = settings.fps, .cap = cap});
  }
  h264->send(picture, settings.needs_key_frame);
  const AVPacket* packet = h264->receive();
  if (packet == nullptr) throw core::Error("the encoder {} held a frame back", h264->context().codec->name);

  int& doubted = state_->doubted_frames;
  doubted = h264->seems_sharp(*packet) ? std::max(doubted - 1, 0) : frames_of_doubt + 1;
  CodedFrame frame{.is_key = (packet->flags & AV_PKT_FLAG_KEY) != 0, .is_sharp = doubted == 0};
  core::append_bytes(frame.bytes, packet->data, packet->size);
  return frame;
}

}  // namespace frusta::video
