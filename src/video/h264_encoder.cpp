#include "video/h264_encoder.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "video/yuv.h"

namespace frusta::video {
namespace {

struct Candidate {
  const char* name;
  const char* options;
  /// For an encoder that cannot aim at a quality.
  double bits_per_pixel;
  int min_side;
};
constexpr std::array candidates{
    Candidate{"libx264", "preset=superfast:crf=18", 0, 2},
    Candidate{"libopenh264", "qmin=12:qmax=20", 0.4, 16},
};

constexpr double min_fps = 0.001;
constexpr double max_fps = 1000;
constexpr double seconds_between_key_frames = 2;

void check(int status) {
  if (status < 0) throw core::Error("cannot encode video: {}", describe(status));
}

/// Returns null if the encoder is missing or refuses the settings.
Owned<AVCodecContext> try_open(const Candidate& candidate, const EncoderSettings& settings) {
  const AVCodec* codec = ffmpeg().avcodec_find_encoder_by_name(candidate.name);
  const geometry::Size size = padded_to_even(settings.size);
  if (codec == nullptr || std::min(size.width, size.height) < candidate.min_side) return nullptr;

  Owned<AVCodecContext> context = own(ffmpeg().avcodec_alloc_context3(codec));
  context->width = size.width;
  context->height = size.height;
  context->sample_aspect_ratio = {1, 1};
  context->pix_fmt = AV_PIX_FMT_YUV420P;
  context->colorspace = AVCOL_SPC_BT709;
  context->color_primaries = AVCOL_PRI_BT709;
  context->color_trc = AVCOL_TRC_BT709;
  context->color_range = AVCOL_RANGE_MPEG;
  context->chroma_sample_location = AVCHROMA_LOC_CENTER;
  context->framerate = ffmpeg().av_d2q(settings.fps, 1'000'000);
  context->time_base = av_inv_q(context->framerate);
  context->gop_size = std::max(1, static_cast<int>(settings.fps * seconds_between_key_frames));
  context->max_b_frames = 0;
  context->bit_rate = static_cast<std::int64_t>(candidate.bits_per_pixel * size.width * size.height * settings.fps);
  context->thread_count = std::max(1, settings.threads);
  context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  check(ffmpeg().av_set_options_string(context.get(), candidate.options, "=", ":"));
  if (ffmpeg().avcodec_open2(context.get(), codec, nullptr) < 0) return nullptr;
  return context;
}

Owned<AVCodecContext> open(const EncoderSettings& settings) {
  const bool fps_in_range = settings.fps >= min_fps && settings.fps <= max_fps;
  if (!fps_in_range) {
    throw core::InputError("a video cannot have {} frames a second; the range is {} to {}", settings.fps, min_fps,
                           max_fps);
  }
  for (const Candidate& candidate : candidates) {
    if (Owned<AVCodecContext> context = try_open(candidate, settings)) return context;
  }
  throw core::Error("no H.264 encoder opens for {}x{} pixels; use an FFmpeg that was built with libx264 or libopenh264",
                    settings.size.width, settings.size.height);
}

}  // namespace

H264Encoder::H264Encoder(const EncoderSettings& settings)
    : size_(settings.size),
      context_(open(settings)),
      frame_(own(ffmpeg().av_frame_alloc())),
      packet_(own(ffmpeg().av_packet_alloc())) {
  frame_->width = context_->width;
  frame_->height = context_->height;
  frame_->format = context_->pix_fmt;
  check(ffmpeg().av_frame_get_buffer(frame_.get(), 0));
}

void H264Encoder::send(const image::Picture<image::Rgba>& picture) {
  if (geometry::Size{picture.width, picture.height} != size_) {
    throw core::Error("a picture of {}x{} cannot join a video of {}x{}", picture.width, picture.height, size_.width,
                      size_.height);
  }
  check(ffmpeg().av_frame_make_writable(frame_.get()));
  const auto plane = [&](int index) { return Plane{frame_->data[index], frame_->linesize[index]}; };
  convert_to_yuv(picture, {plane(0), plane(1), plane(2)});
  frame_->pts = frames_sent_++;
  check(ffmpeg().avcodec_send_frame(context_.get(), frame_.get()));
}

void H264Encoder::send_end() { check(ffmpeg().avcodec_send_frame(context_.get(), nullptr)); }

AVPacket* H264Encoder::receive() {
  const int status = ffmpeg().avcodec_receive_packet(context_.get(), packet_.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check(status);
  packet_->duration = 1;
  return packet_.get();
}

}  // namespace frusta::video
