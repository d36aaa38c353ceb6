#include <benchmark/benchmark.h>
#include <png.h>

#include "image/read.h"
#include "image/write.h"
#include "support/pictures.h"

namespace frusta::image {
namespace {

constexpr int side = 1024;

void write_png(benchmark::State& state, Alpha alpha) {
  const Picture<Rgba> frame = testing::frame_picture(side);
  for (auto _ : state) state.counters["bytes"] = static_cast<double>(encode_png(frame, alpha).size());
}
BENCHMARK_CAPTURE(write_png, rgb, Alpha::drop)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(write_png, rgba, Alpha::keep)->Unit(benchmark::kMillisecond);

/// The peer: libpng on the same RGBA frame.
void write_with_libpng(benchmark::State& state, png_uint_32 flags) {
  const Picture<Rgba> frame = testing::frame_picture(side);
  png_image png{.version = PNG_IMAGE_VERSION, .width = side, .height = side, .format = PNG_FORMAT_RGBA, .flags = flags};
  core::Bytes file(PNG_IMAGE_PNG_SIZE_MAX(png));
  for (auto _ : state) {
    png_alloc_size_t size = file.size();
    png_image_write_to_memory(&png, file.data(), &size, 0, frame.pixels.data(), 0, nullptr);
    state.counters["bytes"] = static_cast<double>(size);
  }
}
BENCHMARK_CAPTURE(write_with_libpng, default, 0)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(write_with_libpng, fast, PNG_IMAGE_FLAG_FAST)->Unit(benchmark::kMillisecond);

void read_png(benchmark::State& state) {
  const core::Bytes file = encode_png(testing::frame_picture(side), Alpha::drop);
  for (auto _ : state) benchmark::DoNotOptimize(decode(file, "frame.png"));
}
BENCHMARK(read_png)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace frusta::image
