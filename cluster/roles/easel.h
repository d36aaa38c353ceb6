#pragma once

#include <functional>
#include <future>
#include <optional>

#include "core/pool.h"
#include "render/context.h"
#include "render/painter.h"

namespace frusta::roles {

/// A thread with an OpenGL context and a painter of its own. It does its work in the order given.
class Easel {
 public:
  /// Returns once the context is open.
  Easel(int gpu_slot, int lane, const render::Settings& settings, const light::Settings& light, int threads);
  /// Finishes the work given so far.
  ~Easel();

  const render::Context& context() const { return *context_; }

  template <class Work>
  auto submit(Work work) {
    return thread_.submit([this, work = std::move(work)]() mutable { return work(*painter_); });
  }

 private:
  void close();

  std::optional<render::Context> context_;
  std::optional<render::Painter> painter_;
  core::Pool thread_{1};
};

}  // namespace frusta::roles
