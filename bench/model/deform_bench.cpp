#include <benchmark/benchmark.h>

#include "model/deform.h"
#include "model/hull.h"
#include "model/levels.h"
#include "model/shapes.h"

namespace frusta::model {
namespace {

/// With 64 figures, as in the crowd, the vertices come from memory instead of a cache.
void deform_figures(benchmark::State& state) {
  std::vector<Model> figures;
  std::vector<Pose> poses;
  for (std::uint32_t variant = 0; variant < state.range(0); ++variant) {
    figures.push_back(make_shape({.kind = ShapeKind::figure, .variant = variant}));
    poses.push_back(pose_at(figures.back(), 0, 0.3));
  }
  DeformedVertices out;
  std::int64_t vertices = 0;
  for ([[maybe_unused]] auto _ : state) {
    for (std::size_t i = 0; i < figures.size(); ++i) {
      deform(figures[i], poses[i], Part{}, figures[i].primitives[0].positions.size(), out);
      benchmark::DoNotOptimize(out.positions.data());
      vertices += out.positions.size();
    }
  }
  state.SetItemsProcessed(vertices);
}
BENCHMARK(deform_figures)->Arg(1)->Arg(64)->Unit(benchmark::kMillisecond);

void pose_and_bound_figure(benchmark::State& state) {
  const Model figure = make_shape({.kind = ShapeKind::figure});
  const Hull hull(figure);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(hull.points(pose_at(figure, 0, 0.3)));
}
BENCHMARK(pose_and_bound_figure)->Unit(benchmark::kMicrosecond);

void make_figure(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(make_shape({.kind = ShapeKind::figure}));
}
BENCHMARK(make_figure)->Unit(benchmark::kMillisecond);

void add_levels_to_figure(benchmark::State& state) {
  const Model figure = make_shape({.kind = ShapeKind::figure});
  for ([[maybe_unused]] auto _ : state) {
    Model copy = figure;
    add_levels(copy);
    benchmark::DoNotOptimize(copy);
  }
}
BENCHMARK(add_levels_to_figure)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace frusta::model
