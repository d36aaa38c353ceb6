#pragma once

#include <optional>
#include <string>

#include "net/listen.h"
#include "server/server.h"

namespace frusta::server {

/// Where a server listens, and whom it lets in.
class Door {
 public:
  /// Throws InputError for settings that cannot be used.
  explicit Door(const Settings& settings);

  const net::ListenSettings& listen_settings() const { return listen_; }
  Address address(int port) const;

  /// Gives nothing for a request that may become a client's socket.
  std::optional<net::HttpResponse> answer(const net::HttpRequest& request) const;

 private:
  std::string token_;
  /// What clients call the server.
  std::string host_;
  net::ListenSettings listen_;
};

}  // namespace frusta::server
