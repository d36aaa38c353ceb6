#include "video/stream.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <vector>

#include "image/read.h"
#include "support/pictures.h"
#include "video/ffmpeg.h"
#include "video/h264_decoder.h"

namespace frusta::video {
namespace {

using image::Picture;
using image::Rgba;

/// The inverse equations of BT.709, as a browser applies them.
Picture<Rgba> to_rgb(const DecodedPicture& picture) {
  return testing::paint(picture.size.width, picture.size.height, [&](int x, int y) {
    const double luma = (picture.planes.y.row(y)[x] - 16) / 219.0;
    const auto sample = [&](const Plane& plane) { return plane.row(y / 2)[x / 2]; };
    const double u = (sample(picture.planes.u) - 128) / 224.0;
    const double v = (sample(picture.planes.v) - 128) / 224.0;
    const auto byte = [](double value) {
      return static_cast<unsigned>(std::lround(255 * std::clamp(value, 0.0, 1.0)));
    };
    return image::rgba(byte(luma + 1.5748 * v), byte(luma - 0.1873 * u - 0.4681 * v), byte(luma + 1.8556 * u));
  });
}

double psnr_db(const Picture<Rgba>& a, const Picture<Rgba>& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    for (int index = 0; index < 3; ++index) {
      squares += std::pow(1.0 * image::channel(a.pixels[i], index) - image::channel(b.pixels.at(i), index), 2);
    }
  }
  return 10 * std::log10(255.0 * 255 * 3 * a.pixels.size() / squares);
}

/// Fine detail in brightness over broad colors, which 4:2:0 can hold. It changes all over from frame to frame.
Picture<Rgba> detailed(int frame) {
  return testing::paint(192, 128, [frame](int x, int y) {
    const auto detail = static_cast<unsigned>(40 + 39 * std::sin(0.01 * x * y + frame) * std::sin(0.4 * x - 2 * frame));
    return image::rgba(detail + x / 2, detail + y, detail + 90);
  });
}

class Stream : public ::testing::TestWithParam<StreamCodec> {
 protected:
  CodedFrame show(const Picture<Rgba>& picture, double bits_per_s, double fps = 60) {
    CodedFrame frame = encoder.encode(picture, {GetParam(), bits_per_s, fps});
    shown =
        GetParam() == StreamCodec::jpeg ? image::decode(frame.bytes, "") : to_rgb(decoder.decode(frame.bytes).value());
    return frame;
  }

  double mean_bits_per_s(double cap, double fps) {
    constexpr int frames = 60;
    double bytes = 0;
    for (int i = 0; i < frames; ++i) bytes += show(detailed(i), cap, fps).bytes.size();
    return 8 * bytes / frames * fps;
  }

  StreamEncoder encoder;
  H264Decoder decoder;
  Picture<Rgba> shown;
};
INSTANTIATE_TEST_SUITE_P(Codecs, Stream, ::testing::Values(StreamCodec::h264, StreamCodec::jpeg));

TEST_P(Stream, StartsSharpWhereTheCapAllows) {
  const CodedFrame frame = show(detailed(0), 20e6);
  EXPECT_TRUE(frame.is_key);
  EXPECT_TRUE(frame.is_sharp);
  EXPECT_GT(psnr_db(detailed(0), shown), 35);
}

TEST_P(Stream, FollowsTheCapAndTheFrameRate) {
  EXPECT_LT(mean_bits_per_s(100e6, 60), 20e6);
  for (const auto& [cap, fps] : {std::pair(1e6, 60.0), {2e6, 60}, {0.4e6, 20}}) {
    EXPECT_THAT(mean_bits_per_s(cap, fps) / cap, ::testing::AllOf(::testing::Gt(0.6), ::testing::Lt(1.15))) << cap;
  }
}

TEST_P(Stream, CallsAFrameSharpOnlyOnceItIs) {
  for (int i = 0; i < 20; ++i) EXPECT_FALSE(show(detailed(i), 0.3e6).is_sharp);
  EXPECT_LT(psnr_db(detailed(19), shown), 35);
  int frames = 0;
  while (!show(detailed(19), 20e6).is_sharp) ASSERT_LT(++frames, 20);
  EXPECT_GT(psnr_db(detailed(19), shown), 35);
}

TEST(H264Stream, HasKeyFramesOnlyForACause) {
  StreamEncoder encoder;
  std::vector<int> keys;
  for (int i = 0; i < 700; ++i) {
    const int side = i < 600 ? 32 : 47;
    const auto picture = testing::noise_picture(side, side, i / 50);
    const CodedFrame frame =
        encoder.encode(picture, {.max_bits_per_s = 1e6 * (1 + i % 7), .needs_key_frame = i == 400});
    if (!frame.is_key) continue;
    keys.push_back(i);
    EXPECT_EQ(H264Decoder().decode(frame.bytes).value().size, padded_to_even({side, side}));
  }
  EXPECT_THAT(keys, ::testing::ElementsAre(0, 400, 600));
}

TEST(H264Stream, IsTaggedBt709AndHoldsNoFrameBack) {
  CodedFrame frame = StreamEncoder().encode(detailed(0), {});
  const int size = static_cast<int>(frame.bytes.size());
  frame.bytes.resize(size + AV_INPUT_BUFFER_PADDING_SIZE, 0);
  const AVCodec* codec = avcodec_find_decoder(AV_CODEC_ID_H264);
  const Owned<AVCodecContext> context = own(avcodec_alloc_context3(codec));
  const Owned<AVPacket> packet = own(av_packet_alloc());
  const Owned<AVFrame> picture = own(av_frame_alloc());
  packet->data = frame.bytes.data();
  packet->size = size;
  ASSERT_EQ(avcodec_open2(context.get(), codec, nullptr), 0);
  ASSERT_EQ(avcodec_send_packet(context.get(), packet.get()), 0);
  ASSERT_EQ(avcodec_receive_frame(context.get(), picture.get()), 0);
  EXPECT_EQ(context->has_b_frames, 0);
  EXPECT_EQ(picture->colorspace, AVCOL_SPC_BT709);
  EXPECT_EQ(picture->color_primaries, AVCOL_PRI_BT709);
  EXPECT_EQ(picture->color_range, AVCOL_RANGE_MPEG);
}

TEST(H264Decoder, GivesNothingForACutFrameAndRecoversAtAKeyFrame) {
  StreamEncoder encoder;
  const core::Bytes key = encoder.encode(detailed(0), {}).bytes;
  const core::Bytes next = encoder.encode(detailed(1), {}).bytes;
  H264Decoder decoder;
  EXPECT_FALSE(decoder.decode(next));
  for (const core::Bytes& frame : {key, next}) {
    for (std::size_t size = 0; size + 8 < frame.size(); size += 97) {
      ASSERT_TRUE(decoder.decode(key));
      EXPECT_FALSE(decoder.decode(std::span(frame).first(size))) << size << " of " << frame.size();
    }
  }
}

}  // namespace
}  // namespace frusta::video
