#include "link/doorbells.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <ctime>
#include <system_error>

#include "core/error.h"

namespace frusta::link {

Doorbells::Doorbells(std::string name, int count) : name_(std::move(name)) {
  const std::size_t bytes = count * sizeof(Bell);
  const int file =
      name_.empty() ? memfd_create("doorbells", MFD_CLOEXEC) : shm_open(name_.c_str(), O_CREAT | O_RDWR, 0600);
  void* memory = file >= 0 && ftruncate(file, bytes) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  const std::error_code error(errno, std::generic_category());
  if (file >= 0) close(file);
  if (memory == MAP_FAILED) throw core::Error("cannot share memory between ranks in /dev/shm: {}", error.message());
  bells_ = {static_cast<Bell*>(memory), static_cast<std::size_t>(count)};
}

Doorbells::~Doorbells() { munmap(bells_.data(), bells_.size_bytes()); }

void Doorbells::unlink() const { shm_unlink(name_.c_str()); }

void Doorbells::ring(int bell) const {
  ++std::atomic_ref(bells_[bell].rings);
  syscall(SYS_futex, &bells_[bell].rings, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

std::uint32_t Doorbells::rings(int bell) const { return std::atomic_ref(bells_[bell].rings); }

void Doorbells::wait(int bell, std::uint32_t rings, std::chrono::microseconds timeout) const {
  const timespec duration{.tv_sec = timeout.count() / 1'000'000, .tv_nsec = timeout.count() % 1'000'000 * 1000};
  syscall(SYS_futex, &bells_[bell].rings, FUTEX_WAIT, rings, &duration, nullptr, 0);
}

}  // namespace frusta::link
