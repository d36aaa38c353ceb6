#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frusta::net {

struct Url {
  bool has_tls = false;
  /// An IPv6 address has no brackets here.
  std::string host;
  int port = 0;
  /// The path and the query.
  std::string target;
};

/// The socket that a ws or wss URL names, or that belongs to the page that an http or https URL names. Throws
/// InputError, which does not quote the URL.
Url socket_url(std::string_view text);

/// "host:port", with brackets around an IPv6 address.
std::string authority(std::string_view host, int port);

/// Of a request's target. Neither is decoded.
std::string_view last_segment(std::string_view target);
std::optional<std::string_view> query_value(std::string_view target, std::string_view key);

}  // namespace frusta::net
