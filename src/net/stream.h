#pragma once

#include "net/context.h"

#include <boost/asio/buffer.hpp>

#include <array>
#include <optional>
#include <string>

#include "net/acceptor.h"
#include "net/tls.h"
#include "net/url.h"

namespace frusta::net {

using ErrorCode = boost::system::error_code;

/// A handler of any type. Those of Beast can only be moved, which rules out std::function.
class Completion {
 public:
  template <class Handler>
  explicit Completion(Handler handler) : held_(std::make_unique<Holder<Handler>>(std::move(handler))) {}

  void operator()(const ErrorCode& error, std::size_t bytes = 0) { held_->call(error, bytes); }

 private:
  struct Held {
    virtual ~Held() = default;
    virtual void call(const ErrorCode& error, std::size_t bytes) = 0;
  };
  template <class Handler>
  struct Holder final : Held {
    explicit Holder(Handler&& moved) : handler(std::move(moved)) {}
    void call(const ErrorCode& error, std::size_t bytes) override { handler(error, bytes); }
    Handler handler;
  };

  std::unique_ptr<Held> held_;
};

/// TCP with or without TLS, as one of Asio's streams. It hides which, so that Beast is compiled once for both. The
/// handler of each operation must keep it alive.
class Stream {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  /// Gets the reason for a failure, or nothing.
  using Outcome = std::function<void(const std::string&)>;

  Stream(Loop& loop, const std::optional<Tls>& tls);
  ~Stream();

  /// A client's first step.
  void connect(const Url& url, Outcome done);
  /// A server's first two.
  void await_connection(Acceptor& acceptor, Completion done);
  void greet(Completion done);

  /// Closes once the peer has seen all that was written, or has had its time.
  void finish(Completion done);
  /// Closes at once. Operations end with an error.
  void close();

  executor_type get_executor() noexcept;

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const auto first = gather<boost::asio::mutable_buffer, 1>(buffers);
    read(first[0], Completion(std::forward<Handler>(handler)));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const Pieces pieces = gather<boost::asio::const_buffer, std::tuple_size_v<Pieces>>(buffers);
    write(pieces, Completion(std::forward<Handler>(handler)));
  }

 private:
  using Pieces = std::array<boost::asio::const_buffer, 16>;

  /// The first buffers that are not empty.
  template <class Buffer, std::size_t Most, class Buffers>
  static std::array<Buffer, Most> gather(const Buffers& buffers) {
    std::array<Buffer, Most> gathered;
    std::size_t count = 0;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto next = boost::asio::buffer_sequence_begin(buffers); next != end && count < Most; ++next) {
      if (const Buffer buffer = *next; buffer.size() > 0) gathered[count++] = buffer;
    }
    return gathered;
  }

  void read(boost::asio::mutable_buffer buffer, Completion done);
  void write(const Pieces& pieces, Completion done);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frusta::net
