#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <string>

#include "core/error.h"
#include "net/loop.h"

namespace frusta::testing {

/// Only a test that has already failed waits so long.
constexpr std::chrono::seconds patience{60};

/// Runs the loop until the condition holds.
inline void run_until(net::Loop& loop, const std::function<bool()>& condition) {
  net::Timer timer(loop);
  for (const auto end = net::Clock::now() + patience; !condition(); loop.run()) {
    if (net::Clock::now() > end) throw core::Error("what the test waits for does not happen");
    timer.set(net::Clock::now() + std::chrono::microseconds(200), [&loop] { loop.stop(); });
  }
}

/// A TCP connection to loopback that owes nothing to the code under test.
class RawConnection {
 public:
  explicit RawConnection(int port, std::string_view first_words = "") : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw core::Error("cannot connect to port {}", port);
    }
    write(first_words);
  }
  RawConnection(const RawConnection&) = delete;
  ~RawConnection() { close(socket_); }

  void write(std::string_view bytes) const { send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  /// All that has come so far.
  const std::string& input() {
    std::array<char, 4096> block{};
    ssize_t count = 0;
    while ((count = recv(socket_, block.data(), block.size(), MSG_DONTWAIT)) > 0) input_.append(block.data(), count);
    has_ended_ = count == 0 || errno != EAGAIN;
    return input_;
  }

  bool has_ended() {
    input();
    return has_ended_;
  }

 private:
  int socket_;
  std::string input_;
  bool has_ended_ = false;
};

}  // namespace frusta::testing
