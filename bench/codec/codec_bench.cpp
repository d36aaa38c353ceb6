#include <benchmark/benchmark.h>

#include "codec/codec.h"
#include "codec/coverage.h"
#include "codec/tiles.h"
#include "core/names.h"

namespace frusta::codec {
namespace {

constexpr TileFormat format{.depth_bytes = 3, .has_samples = true};

/// A message of the tiles of some balls, about 100,000 pixels in all.
struct Workload {
  explicit Workload(const benchmark::State& state) : codec(static_cast<Codec>(state.range(0))) {
    for (int ball = 0; pixels < 100'000; ++ball) {
      const auto radius_px = static_cast<double>(state.range(1));
      for (const Tile& tile : testing::ball_tiles(radius_px, std::fmod(ball * 7.31, 32), std::fmod(ball * 11.77, 32))) {
        tiles.push_back(tile);
        pixels += count_pixels(tile.coverage);
        sizes.push_back(testing::encoded(codec, format, tile).size());
      }
    }
    wrapped = encode_all({});
  }

  core::Bytes encode_all(core::Bytes message) const {
    message.clear();
    for (const Tile& tile : tiles) encode(codec, format, tile, message);
    return wrap(codec, std::move(message));
  }

  void report(benchmark::State& state) const {
    using benchmark::Counter;
    state.SetLabel(std::string(core::name_of(codec)));
    state.counters["bits_per_pixel"] = 8.0 * wrapped.size() / pixels;
    state.counters["time_per_pixel"] = Counter(pixels, Counter::kIsIterationInvariantRate | Counter::kInvert);
  }

  Codec codec;
  std::vector<Tile> tiles;
  std::vector<std::size_t> sizes;
  std::size_t pixels = 0;
  core::Bytes wrapped;
};

void encode_message(benchmark::State& state) {
  Workload work(state);
  for ([[maybe_unused]] auto _ : state) {
    work.wrapped = work.encode_all(std::move(work.wrapped));
    benchmark::DoNotOptimize(work.wrapped);
  }
  work.report(state);
}

void decode_message(benchmark::State& state) {
  const Workload work(state);
  Tile tile;
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    core::Bytes received = work.wrapped;
    state.ResumeTiming();
    const core::Bytes message = unwrap(work.codec, std::move(received));
    core::ByteReader in(message);
    for (const std::size_t size : work.sizes) decode(work.codec, format, in.take(size), tile);
    benchmark::DoNotOptimize(tile);
  }
  work.report(state);
}

BENCHMARK(encode_message)->ArgsProduct({{0, 1, 2, 3}, {12, 180}})->ArgNames({"codec", "radius_px"});
BENCHMARK(decode_message)->ArgsProduct({{0, 1, 2, 3}, {12, 180}})->ArgNames({"codec", "radius_px"});

}  // namespace
}  // namespace frusta::codec
