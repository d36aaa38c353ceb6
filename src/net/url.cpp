#include "net/url.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"

namespace frusta::net {
namespace {

/// Removes and returns all before the first of the `stops`.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void read_authority(std::string_view text, Url& url) {
  const bool has_brackets = skip(text, "[");
  url.host = take_until(text, has_brackets ? "]" : ":");
  if (url.host.empty() || has_brackets != skip(text, "]")) throw core::InputError("the URL names no host");
  url.port = url.has_tls ? 443 : 80;
  if (text.empty()) return;
  const bool has_colon = skip(text, ":");
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), url.port);
  if (!has_colon || error != std::errc{} || end != text.data() + text.size() || url.port < 1 || url.port > 65535) {
    throw core::InputError("the URL's port must be a number from 1 to 65535");
  }
}

}  // namespace

Url socket_url(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw core::InputError("the URL must be ASCII, without spaces");
  }
  const std::string_view scheme = take_until(text, ":");
  const bool is_page = scheme == "http" || scheme == "https";
  if (!(is_page || scheme == "ws" || scheme == "wss") || !skip(text, "://")) {
    throw core::InputError("the URL must start with http://, https://, ws:// or wss://");
  }
  Url url{.has_tls = scheme == "https" || scheme == "wss"};
  read_authority(take_until(text, "/?#"), url);
  const std::string_view path = take_until(text, "?#");
  url.target = path.empty() ? "/" : path;
  if (is_page) url.target = url.target.substr(0, url.target.rfind('/')) + "/ws";
  url.target += take_until(text, "#");
  return url;
}

std::string authority(std::string_view host, int port) {
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, port)
                                                  : fmt::format("[{}]:{}", host, port);
}

std::string_view last_segment(std::string_view target) {
  const std::string_view path = take_until(target, "?");
  return path.substr(path.rfind('/') + 1);
}

std::optional<std::string_view> query_value(std::string_view target, std::string_view key) {
  take_until(target, "?");
  while (!target.empty()) {
    target.remove_prefix(1);
    std::string_view pair = take_until(target, "&");
    if (skip(pair, key) && skip(pair, "=")) return pair;
  }
  return std::nullopt;
}

}  // namespace frusta::net
