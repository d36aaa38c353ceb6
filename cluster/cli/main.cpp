#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "avatar/avatar.h"
#include "cli/command.h"
#include "cli/output.h"
#include "core/log.h"
#include "launch/launch.h"
#include "roles/message.h"

int main(int count, char** words) {
  using namespace frusta;

  if (count == 2 && words[1] == avatar::upload_child_argument) return avatar::run_upload_child();

  // Frames and layers come and go with every tick. Keeping their memory saves a page fault for each 4 KB of them.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  // A client takes a descriptor, and the usual soft limit is 1,024.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = std::max(descriptors.rlim_cur, std::min<rlim_t>(descriptors.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &descriptors);
  // A write that fails is reported by its caller.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);

  // Every rank has the same arguments, so one speaks for all.
  const bool speaks = launch::launched_rank().value_or(0) == 0;
  try {
    const std::vector<std::string> arguments(words + 1, words + count);
    const std::array commands{cli::render_command(), cli::serve_command(),  cli::loadtest_command(),
                              cli::plan_command(),   cli::report_command(), cli::doctor_command()};
    cli::Command* command = cli::parse(commands, arguments, !speaks);
    const int status = command == nullptr ? 0 : command->run(arguments);
    cli::flush_output();
    return status;
  } catch (const std::exception& error) {
    const roles::Failure failure = roles::failure_of(error, "");
    // A launcher ends the job at the first failed rank, which must not be before the message is out.
    if (!speaks && failure.status == 2) return 0;
    core::log_line(core::Severity::error, failure.text);
    return failure.status;
  }
}
