#include "net/stream.h"

#include <fcntl.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>

#include "core/error.h"

namespace frusta::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using TcpSocket = asio::basic_stream_socket<tcp, Stream::executor_type>;

constexpr std::chrono::seconds linger_time{2};

/// A child process that inherited a socket would hold its connection, or its port, open.
void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace

struct Stream::State {
  State(Loop& loop, const std::optional<Tls>& settings)
      : socket(loop.context().io), resolver(loop.context().io), linger(loop), tls(settings) {
    if (!tls) return;
    SSL_CTX_up_ref(tls->context());  // For `shared` to give back.
    asio::ssl::context shared(tls->context());
    secure.emplace(socket, shared);
  }

  void set_options() {
    ErrorCode ignored;  // The first read reports a socket that is already broken.
    std::ignore = socket.set_option(tcp::no_delay(true), ignored);
    keep_from_children(socket.native_handle());
  }

  void shake_hands(asio::ssl::stream_base::handshake_type side, Completion done) {
    set_options();
    if (!secure) return asio::post(socket.get_executor(), [done = std::move(done)]() mutable { done({}); });
    secure->async_handshake(side, std::move(done));
  }

  void greet_server(const std::string& host, const Outcome& done) {
    if (secure) Tls::expect_host(secure->native_handle(), host);
    shake_hands(asio::ssl::stream_base::client, Completion([this, done](const ErrorCode& error, std::size_t) {
                  if (error) return done("TLS failed: " + error.message());
                  done(secure ? tls->objection(secure->native_handle()) : "");
                }));
  }

  void stop_sending(Completion done) {
    ErrorCode ignored;
    std::ignore = socket.shutdown(tcp::socket::shutdown_send, ignored);
    discard_input(std::move(done));
  }

  /// Closing with input unread would reset the connection, and the peer could lose the last words to it.
  void discard_input(Completion done) {
    discarded.resize(16 << 10);
    socket.async_read_some(asio::mutable_buffer(discarded.data(), discarded.size()),
                           Completion([this, done = std::move(done)](const ErrorCode& error, std::size_t) mutable {
                             if (!error) return discard_input(std::move(done));
                             close();
                             done({});
                           }));
  }

  void close() {
    is_closed = true;
    linger.cancel();
    resolver.cancel();
    ErrorCode ignored;
    std::ignore = socket.close(ignored);
  }

  TcpSocket socket;
  tcp::resolver resolver;
  Timer linger;
  std::optional<Tls> tls;
  std::optional<asio::ssl::stream<TcpSocket&>> secure;
  std::vector<char> discarded;
  bool is_closed = false;
};

Stream::Stream(Loop& loop, const std::optional<Tls>& tls) : state_(std::make_unique<State>(loop, tls)) {}
Stream::~Stream() = default;

Stream::executor_type Stream::get_executor() noexcept { return state_->socket.get_executor(); }

void Stream::connect(const Url& url, Outcome done) {
  const auto connected = [state = state_.get(), url, done = std::move(done)](const ErrorCode& error,
                                                                             const tcp::endpoint&) {
    if (error) return done(fmt::format("cannot connect to {}: {}", authority(url.host, url.port), error.message()));
    state->greet_server(url.host, done);
  };
  state_->resolver.async_resolve(
      url.host, std::to_string(url.port), tcp::resolver::numeric_service,
      [state = state_.get(), connected](const ErrorCode& error, const tcp::resolver::results_type& found) {
        if (error || state->is_closed) return connected(error ? error : asio::error::operation_aborted, {});
        asio::async_connect(state->socket, found, connected);
      });
}

void Stream::greet(Completion done) { state_->shake_hands(asio::ssl::stream_base::server, std::move(done)); }

void Stream::finish(Completion done) {
  State& state = *state_;
  state.linger.set(Clock::now() + linger_time, [&state] { state.close(); });
  if (!state.secure) return state.stop_sending(std::move(done));
  state.secure->async_shutdown(Completion([&state, done = std::move(done)](const ErrorCode&, std::size_t) mutable {
    state.stop_sending(std::move(done));
  }));
}

void Stream::close() { state_->close(); }

void Stream::read(asio::mutable_buffer buffer, Completion done) {
  if (state_->secure) return state_->secure->async_read_some(buffer, std::move(done));
  state_->socket.async_read_some(buffer, std::move(done));
}

void Stream::write(const Pieces& pieces, Completion done) {
  if (state_->secure) return state_->secure->async_write_some(pieces, std::move(done));
  state_->socket.async_write_some(pieces, std::move(done));
}

struct Acceptor::State {
  tcp::acceptor acceptor;
};

Acceptor::Acceptor(Loop& loop, const std::string& address, int port) {
  try {
    const tcp::endpoint endpoint(asio::ip::make_address(address), port);
    state_ = std::make_unique<State>(State{tcp::acceptor(loop.context().io, endpoint)});
  } catch (const boost::system::system_error& error) {
    throw core::InputError("cannot listen on {}: {}", authority(address, port), error.code().message());
  }
  keep_from_children(state_->acceptor.native_handle());
}

Acceptor::~Acceptor() = default;

int Acceptor::port() const { return state_->acceptor.local_endpoint().port(); }

void Stream::await_connection(Acceptor& acceptor, Completion done) {
  acceptor.state_->acceptor.async_accept(state_->socket, std::move(done));
}

}  // namespace frusta::net
