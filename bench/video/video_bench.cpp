#include <benchmark/benchmark.h>

#include <vector>

#include "support/pictures.h"
#include "video/h264_decoder.h"
#include "video/h264_encoder.h"
#include "video/stream.h"
#include "video/yuv.h"

namespace frusta::video {
namespace {

constexpr int side = 1024;

void convert(benchmark::State& state) {
  const auto frame = testing::frame_picture(side);
  core::Bytes y(side * side);
  core::Bytes u(y.size() / 4);
  core::Bytes v(y.size() / 4);
  for (auto _ : state) convert_to_yuv(frame, {{y.data(), side}, {u.data(), side / 2}, {v.data(), side / 2}});
}
BENCHMARK(convert)->Unit(benchmark::kMillisecond);

std::vector<image::Picture<image::Rgba>> panning_frames() {
  std::vector<image::Picture<image::Rgba>> frames(16);
  for (int i = 0; i < std::ssize(frames); ++i) frames[i] = testing::frame_picture(side, 3 * i);
  return frames;
}

void convert_and_encode(benchmark::State& state) {
  const std::vector frames = panning_frames();
  H264Encoder encoder({.size = {side, side}});
  std::size_t sent = 0;
  double bytes = 0;
  for (auto _ : state) {
    encoder.send(frames[sent++ % frames.size()]);
    while (const AVPacket* packet = encoder.receive()) bytes += packet->size;
  }
  state.counters["bytes"] = benchmark::Counter(bytes, benchmark::Counter::kAvgIterations);
}
BENCHMARK(convert_and_encode)->Unit(benchmark::kMillisecond);

void encode_live(benchmark::State& state, StreamCodec codec) {
  const std::vector frames = panning_frames();
  StreamEncoder encoder;
  std::size_t sent = 0;
  double bytes = 0;
  for (auto _ : state) bytes += encoder.encode(frames[sent++ % frames.size()], {.codec = codec}).bytes.size();
  state.counters["bytes"] = benchmark::Counter(bytes, benchmark::Counter::kAvgIterations);
}
BENCHMARK_CAPTURE(encode_live, h264, StreamCodec::h264)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(encode_live, jpeg, StreamCodec::jpeg)->Unit(benchmark::kMillisecond);

void decode_live(benchmark::State& state) {
  StreamEncoder encoder;
  std::vector<CodedFrame> frames;
  for (const auto& picture : panning_frames()) frames.push_back(encoder.encode(picture, {}));
  H264Decoder decoder;
  std::size_t decoded = 0;
  for (auto _ : state) benchmark::DoNotOptimize(decoder.decode(frames[decoded++ % frames.size()].bytes));
}
BENCHMARK(decode_live)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace frusta::video
