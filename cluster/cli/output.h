#pragma once

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/error.h"

namespace frusta::cli {

/// Throws if anything that was printed has been lost.
inline void flush_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw core::Error("standard output: cannot write: {}", std::generic_category().message(errno));
}

}  // namespace frusta::cli
