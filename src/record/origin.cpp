#include "record/origin.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

namespace frusta::record {
namespace {

/// Empty where the kernel does not name it, as on most Arm machines.
std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

Machine this_machine() {
  utsname system{};
  uname(&system);
  return {
      .host = system.nodename,
      .system = fmt::format("{} {} {}", system.sysname, system.release, system.machine),
      .processor = processor_name(),
      .cores = static_cast<std::uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)),
      .memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
  };
}

}  // namespace

Origin here_and_now() {
  return {FRUSTA_VERSION, fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))), this_machine()};
}

}  // namespace frusta::record
