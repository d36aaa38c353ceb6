#include "avatar/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

#include "avatar/confine.h"
#include "core/clock.h"

namespace frusta::avatar {
namespace {

using core::InputError;

struct QuestionHead {
  ChildLimits limits;
  std::uint64_t bytes = 0;
};

enum class Outcome : std::uint64_t { answered, refused };

struct AnswerHead {
  Outcome outcome = Outcome::refused;
  std::uint64_t bytes = 0;
};

template <core::Plain T>
std::span<std::uint8_t> bytes_in(T& value) {
  return {reinterpret_cast<std::uint8_t*>(&value), sizeof value};
}

/// One end of the socket pair. Each transfer returns false if the other end is gone. `wait` is called before each step.
template <class Wait>
class Line {
 public:
  Line(int descriptor, Wait wait) : descriptor_(descriptor), wait_(std::move(wait)) {}

  bool send(core::ByteSpan bytes) const {
    return transfer(bytes, POLLOUT,
                    [&](auto rest) { return ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL); });
  }
  bool receive(std::span<std::uint8_t> bytes) const {
    return transfer(bytes, POLLIN, [&](auto rest) { return read(descriptor_, rest.data(), rest.size()); });
  }

 private:
  bool transfer(auto rest, short event, auto step) const {
    while (!rest.empty()) {
      wait_(event);
      const ssize_t count = step(rest);
      if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return false;
      if (count > 0) rest = rest.subspan(count);
    }
    return true;
  }

  int descriptor_;
  Wait wait_;
};

void require(int error, std::string_view what) {
  if (error != 0)
    throw core::Error("cannot start a child process: {}: {}", what, std::generic_category().message(error));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

/// Gives the child `socket` for its input, nowhere for its output, and nothing else.
class ChildDescriptors {
 public:
  explicit ChildDescriptors(int socket) : ChildDescriptors() {
    require(posix_spawn_file_actions_adddup2(&actions_, socket, STDIN_FILENO), "dup2");
    require(posix_spawn_file_actions_addopen(&actions_, STDOUT_FILENO, "/dev/null", O_WRONLY, 0), "open");
    require(posix_spawn_file_actions_adddup2(&actions_, STDOUT_FILENO, STDERR_FILENO), "dup2");
    require(posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1), "closefrom");
  }
  ChildDescriptors(const ChildDescriptors&) = delete;
  ~ChildDescriptors() { posix_spawn_file_actions_destroy(&actions_); }

  const posix_spawn_file_actions_t* actions() const { return &actions_; }

 private:
  ChildDescriptors() { require(posix_spawn_file_actions_init(&actions_), "posix_spawn_file_actions_init"); }

  posix_spawn_file_actions_t actions_{};
};

class Process {
 public:
  /// Of the environment, which holds the launcher's variables and may hold secrets, it gets only what finds libraries.
  Process(std::string argument, const Descriptor& socket) {
    const char* libraries = std::getenv("LD_LIBRARY_PATH");
    std::string variable = fmt::format("LD_LIBRARY_PATH={}", libraries != nullptr ? libraries : "");
    std::string program = "/proc/self/exe";
    const std::array<char*, 3> arguments{program.data(), argument.data()};
    const std::array<char*, 2> environment{libraries != nullptr ? variable.data() : nullptr};
    const ChildDescriptors descriptors(socket.number());
    require(posix_spawn(&id_, program.c_str(), descriptors.actions(), nullptr, arguments.data(), environment.data()),
            "posix_spawn");
  }
  Process(const Process&) = delete;
  ~Process() {
    if (id_ != 0) end();
  }

  /// Returns its wait status, which stays what it is if the process is dying already.
  int end() {
    kill(id_, SIGKILL);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

 private:
  pid_t id_ = 0;
};

std::string printable(core::ByteSpan text) {
  constexpr std::size_t max_length = 300;
  std::string line(core::as_text(text).substr(0, max_length));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return line;
}

/// Nothing if the child ends without an answer.
std::optional<core::Bytes> converse(int socket, std::initializer_list<core::ByteSpan> question,
                                    const ChildLimits& limits) {
  const core::Stopwatch stopwatch;
  const Line line(socket, [&](short event) {
    const double left_s = limits.wall_s - stopwatch.elapsed_s();
    if (left_s <= 0) throw InputError("takes more than {} s to read", limits.wall_s);
    pollfd awaited{.fd = socket, .events = event};
    poll(&awaited, 1, static_cast<int>(std::ceil(1000 * std::min(left_s, 1.0))));
  });

  // A child that stops listening may yet have said why.
  QuestionHead asked{.limits = limits};
  for (const core::ByteSpan part : question) asked.bytes += part.size();
  line.send(bytes_in(asked));
  for (const core::ByteSpan part : question) line.send(part);

  AnswerHead head;
  if (!line.receive(bytes_in(head))) return std::nullopt;
  if (head.bytes > limits.answer_bytes)
    throw InputError("is over the limit of {} bytes once read", limits.answer_bytes);
  core::Bytes answer(head.bytes);
  if (!line.receive(answer)) return std::nullopt;
  if (head.outcome != Outcome::answered) throw InputError("{}", printable(answer));
  return answer;
}

}  // namespace

core::Bytes ask_child(std::string_view argument, std::initializer_list<core::ByteSpan> question,
                      const ChildLimits& limits) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno, "socketpair");
  const Descriptor own_end(ends[0]);
  Process child(std::string(argument), Descriptor{ends[1]});
  require(fcntl(own_end.number(), F_SETFL, O_NONBLOCK) == 0 ? 0 : errno, "fcntl");

  if (std::optional<core::Bytes> answer = converse(own_end.number(), question, limits)) return std::move(*answer);
  const int status = child.end();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
    throw InputError("takes more than {} s of processor time to read", limits.cpu_s);
  }
  throw InputError("could not be read: its reader ended with {} {}", WIFSIGNALED(status) ? "signal" : "status",
                   WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

int answer_parent(core::Bytes (*answer)(core::ByteSpan question)) {
  // A parent that died before this call has closed its end, which the first transfer finds.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const Line line(STDIN_FILENO, [](short) {});
  QuestionHead asked;
  if (isatty(STDIN_FILENO) != 0 || !line.receive(bytes_in(asked))) return 2;

  const auto reply = [&](Outcome outcome, core::ByteSpan bytes) {
    AnswerHead head{outcome, bytes.size()};
    std::_Exit(line.send(bytes_in(head)) && line.send(bytes) ? 0 : 1);
  };
  const std::string no_memory =
      fmt::format("needs more than {} MiB of memory to read", asked.limits.memory_bytes.value_or(0) >> 20);
  try {
    confine_process(asked.limits);
    core::Bytes question(asked.bytes);
    if (line.receive(question)) reply(Outcome::answered, answer(question));
  } catch (const std::bad_alloc&) {
    reply(Outcome::refused, core::as_bytes(no_memory));
  } catch (const std::exception& error) {
    reply(Outcome::refused, core::as_bytes(error.what()));
  }
  return 1;
}

}  // namespace frusta::avatar
