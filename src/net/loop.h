#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace frusta::net {

using Clock = std::chrono::steady_clock;

/// Serves any number of sockets and timers on the thread that runs it. They are used on that thread only, or while it
/// does not run, and are destroyed before it.
class Loop {
 public:
  Loop();
  ~Loop();

  /// Until stop(). It may be called again. An exception from a handler passes through it.
  void run();
  /// Until every socket has finished closing and no timer is set, or the time is up.
  void drain(Clock::duration longest);

  /// These two are safe from any thread.
  void stop();
  void post(std::function<void()> task);

  struct Context;
  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

/// Calls one function once. Setting it again, cancel() and its destruction all withdraw the earlier call.
class Timer {
 public:
  explicit Timer(Loop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void set(Clock::time_point when, std::function<void()> task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace frusta::net
