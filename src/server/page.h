#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frusta::server {

/// One file of the browser viewer.
struct Asset {
  std::string content_type;
  std::string body;
  std::string content_security_policy;
};

/// `name` has no folder, and "" is the page. The page asks for its files with `token`, which must need no escaping in a
/// URL.
std::optional<Asset> find_asset(std::string_view name, std::string_view token);

}  // namespace frusta::server
