#pragma once

#include <utility>  // Boost 1.74's Asio needs it, and does not include it.

#include <boost/asio/io_context.hpp>

#include "net/loop.h"

namespace frusta::net {

struct Loop::Context {
  boost::asio::io_context io{1};
};

}  // namespace frusta::net
