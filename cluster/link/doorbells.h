#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

namespace frusta::link {

/// Lets the ranks of one machine wake each other. MPI can only be polled, and with more ranks than cores polling either
/// takes the cores or adds its period to every hop.
class Doorbells {
 public:
  /// Processes that give the same name share the bells. With no name, only this process's threads do.
  Doorbells(std::string name, int count);
  Doorbells(const Doorbells&) = delete;
  ~Doorbells();

  /// Frees the name, once all have opened it.
  void unlink() const;

  void ring(int bell) const;
  /// Changes with every ring.
  std::uint32_t rings(int bell) const;
  /// Returns at once if the bell has rung since `rings` was read.
  void wait(int bell, std::uint32_t rings, std::chrono::microseconds timeout) const;

 private:
  struct alignas(64) Bell {
    std::uint32_t rings;
  };

  std::string name_;
  std::span<Bell> bells_;
};

}  // namespace frusta::link
