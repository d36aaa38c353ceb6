#pragma once

#include <memory>
#include <string>

#include "net/loop.h"

namespace frusta::net {

/// A listening TCP socket, from which streams take their connections.
class Acceptor {
 public:
  /// Throws InputError if it cannot listen there.
  Acceptor(Loop& loop, const std::string& address, int port);
  ~Acceptor();

  int port() const;

 private:
  friend class Stream;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frusta::net
