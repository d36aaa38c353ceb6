#include "video/h264_decoder.h"

#include "core/error.h"
#include "video/ffmpeg.h"

namespace frusta::video {
namespace {

Owned<AVCodecContext> open() {
  const AVCodec* codec = ffmpeg().avcodec_find_decoder(AV_CODEC_ID_H264);
  if (codec == nullptr) throw core::Error("FFmpeg has no H.264 decoder; use a build that has one");
  Owned<AVCodecContext> context = own(ffmpeg().avcodec_alloc_context3(codec));
  context->thread_count = 1;
  context->flags |= AV_CODEC_FLAG_LOW_DELAY;
  context->err_recognition = AV_EF_BITSTREAM | AV_EF_BUFFER | AV_EF_EXPLODE;
  context->max_pixels = std::int64_t{image::max_side} * image::max_side;
  const int status = ffmpeg().avcodec_open2(context.get(), codec, nullptr);
  if (status < 0) throw core::Error("cannot decode video: {}", describe(status));
  return context;
}

bool is_flawless(const AVFrame& frame) {
  return frame.decode_error_flags == 0 && (frame.flags & AV_FRAME_FLAG_CORRUPT) == 0 &&
         frame.format == AV_PIX_FMT_YUV420P;
}

}  // namespace

struct H264Decoder::State {
  Owned<AVCodecContext> context = open();
  Owned<AVPacket> packet = own(ffmpeg().av_packet_alloc());
  Owned<AVFrame> frame = own(ffmpeg().av_frame_alloc());
};

H264Decoder::H264Decoder() : state_(std::make_unique<State>()) {}

H264Decoder::~H264Decoder() = default;

std::optional<DecodedPicture> H264Decoder::decode(core::ByteSpan frame) {
  // An empty packet would end the stream.
  if (frame.empty()) return std::nullopt;
  const auto& [context, packet, picture] = *state_;
  // FFmpeg copies bytes that it does not own, and adds the padding that it needs.
  packet->data = const_cast<std::uint8_t*>(frame.data());
  packet->size = static_cast<int>(frame.size());
  const bool was_taken = ffmpeg().avcodec_send_packet(context.get(), packet.get()) >= 0;
  const bool has_picture = ffmpeg().avcodec_receive_frame(context.get(), picture.get()) >= 0;
  if (!was_taken || !has_picture || !is_flawless(*picture)) return std::nullopt;
  return DecodedPicture{{picture->width, picture->height}, planes_of(*picture)};
}

}  // namespace frusta::video
