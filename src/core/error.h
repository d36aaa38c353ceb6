#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace frusta::core {

/// Something went wrong that the user's input did not cause: exit status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A bad file or option: exit status 2. The message is one line that starts with the file, where there is one.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace frusta::core
