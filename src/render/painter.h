#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "geometry/view.h"
#include "layer/sheet.h"
#include "light/settings.h"
#include "render/context.h"
#include "render/settings.h"
#include "scene/actor.h"

namespace frusta::render {

/// Draws sources into their sub-frusta. It is used on the thread of its context, and destroyed before it.
class Painter {
 public:
  /// Takes some of a tick's sheets. Their texels last only for the call.
  using Sink = std::function<void(std::span<const layer::Sheet>)>;

  struct Tally {
    double pose_s = 0;
    /// Of the sub-frusta, each counted once.
    std::uint64_t rectangle_pixels = 0;
  };

  /// `threads` is what a software renderer was given.
  Painter(const Context& context, const Settings& settings, const light::Settings& light, int threads);
  ~Painter();

  /// The actors share one sub-frustum and depth buffer. When this returns, their shaders are compiled.
  void add_source(std::uint16_t source, std::vector<scene::Actor> actors);

  /// A source's sheets depend on nothing but the source, the time and the view.
  Tally draw(double scene_time_s, std::span<const geometry::View> views, const Sink& sink);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace frusta::render
