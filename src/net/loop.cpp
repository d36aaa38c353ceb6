#include "net/context.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace frusta::net {

namespace asio = boost::asio;

Loop::Loop() : context_(std::make_unique<Context>()) {}
Loop::~Loop() = default;

void Loop::run() {
  const auto waits_for_work = asio::make_work_guard(context_->io);
  context_->io.restart();
  context_->io.run();
}

void Loop::drain(Clock::duration longest) {
  context_->io.restart();
  context_->io.run_for(longest);
}

// Posted, so that a stop that comes before run() is not lost.
void Loop::stop() {
  post([this] { context_->io.stop(); });
}

void Loop::post(std::function<void()> task) { asio::post(context_->io, std::move(task)); }

struct Timer::State {
  explicit State(Loop& loop) : timer(loop.context().io) {}

  asio::steady_timer timer;
  std::function<void()> task;
  /// Asio cannot withdraw a wait that has already run out, so each knows its turn.
  std::uint64_t turn = 0;
};

Timer::Timer(Loop& loop) : state_(std::make_shared<State>(loop)) {}
Timer::~Timer() = default;

void Timer::set(Clock::time_point when, std::function<void()> task) {
  state_->task = std::move(task);
  state_->timer.expires_at(when);
  state_->timer.async_wait([weak = std::weak_ptr(state_), turn = ++state_->turn](boost::system::error_code) {
    const auto state = weak.lock();
    if (state && state->turn == turn) std::exchange(state->task, {})();
  });
}

void Timer::cancel() {
  ++state_->turn;
  state_->task = {};
  state_->timer.cancel();
}

}  // namespace frusta::net
