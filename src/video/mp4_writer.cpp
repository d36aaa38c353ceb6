#include "video/mp4_writer.h"

#include "core/files.h"
#include "video/h264_encoder.h"

namespace frusta::video {

std::string encoder_name() { return H264Encoder({.size = {256, 256}}).context().codec->name; }

struct Mp4Writer::State {
  core::PendingFile file;
  H264Encoder encoder;
  Owned<AVFormatContext> container;
  AVStream* stream = nullptr;

  State(const std::filesystem::path& path, const EncoderSettings& settings) : file(path), encoder(settings) {
    // Without the prefix, FFmpeg takes what stands before a colon for a protocol.
    const std::string url = "file:" + file.path().string();
    AVFormatContext* allocated = nullptr;
    check(ffmpeg().avformat_alloc_output_context2(&allocated, nullptr, "mp4", url.c_str()));
    container.reset(allocated);
    add_stream();
    // Moves the index to the front at the end, so that a browser can play the file while it loads.
    check(ffmpeg().av_opt_set(container->priv_data, "movflags", "+faststart", 0));
    check(ffmpeg().avio_open(&container->pb, url.c_str(), AVIO_FLAG_WRITE));
    check(ffmpeg().avformat_write_header(container.get(), nullptr));
  }

  void check(int status) const {
    if (status < 0) throw core::Error("{}: cannot write: {}", file.final_path().string(), describe(status));
  }

  void add_stream() {
    stream = ffmpeg().avformat_new_stream(container.get(), nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    check(ffmpeg().avcodec_parameters_from_context(stream->codecpar, &encoder.context()));
    stream->time_base = encoder.context().time_base;
    stream->avg_frame_rate = encoder.context().framerate;
  }

  void write_ready_packets() {
    while (AVPacket* packet = encoder.receive()) {
      ffmpeg().av_packet_rescale_ts(packet, encoder.context().time_base, stream->time_base);
      check(ffmpeg().av_write_frame(container.get(), packet));
    }
  }

  void finish() {
    encoder.send_end();
    write_ready_packets();
    check(ffmpeg().av_write_trailer(container.get()));
    check(ffmpeg().avio_closep(&container->pb));
    file.commit();
  }
};

Mp4Writer::Mp4Writer(const std::filesystem::path& path, geometry::Size size, double fps, int threads)
    : state_(std::make_unique<State>(path, EncoderSettings{size, fps, threads})) {}

Mp4Writer::~Mp4Writer() = default;

void Mp4Writer::add(const image::Picture<image::Rgba>& picture) {
  state_->encoder.send(picture);
  state_->write_ready_packets();
}

void Mp4Writer::finish() { state_->finish(); }

}  // namespace frusta::video
