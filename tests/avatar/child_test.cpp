#include "avatar/child.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <numeric>

#include "avatar/avatar.h"
#include "limits_for_tests.h"
#include "support/errors.h"
#include "support/files.h"

namespace frusta::avatar {
namespace {

using testing::is_refused_with;

constexpr std::string_view test_child_argument = "--test-child";

std::string what_it_can_do(const std::string& path) {
  std::string deeds;
  if (open(path.c_str(), O_RDONLY) >= 0) deeds += "open ";
  if (unlink(path.c_str()) == 0) deeds += "unlink ";
  if (socket(AF_UNIX, SOCK_STREAM, 0) >= 0) deeds += "socket ";
  if (std::getenv("FRUSTA_TEST_VARIABLE") != nullptr) deeds += "getenv ";
  for (int descriptor = STDERR_FILENO + 1; descriptor < 256; ++descriptor) {
    if (close(descriptor) == 0) deeds += "inherit ";
  }
  return deeds;
}

/// The first byte chooses what the child does with the rest.
core::Bytes test_answer(core::ByteSpan question) {
  const std::string rest(core::as_text(question.subspan(1)));
  if (question[0] == 'r') throw core::InputError("{}", rest);
  if (question[0] == 'x') std::_Exit(7);
  for (const std::atomic spins = question[0] == 's'; spins;) {
  }
  const std::string answer = question[0] == 'd' ? what_it_can_do(rest) : rest;
  return {answer.begin(), answer.end()};
}

std::string ask(std::string_view order, std::string_view text, const ChildLimits& limits = limits_for_tests) {
  return std::string(
      core::as_text(ask_child(test_child_argument, {core::as_bytes(order), core::as_bytes(text)}, limits)));
}

TEST(Child, CarriesMoreThanASocketHoldsBothWays) {
  std::string text(3'000'001, ' ');
  std::iota(text.begin(), text.end(), '\0');
  EXPECT_TRUE(ask("e", text) == text);
}

TEST(Child, HasNoFileSocketVariableOrDescriptor) {
  const testing::ScratchFolder folder;
  const std::string path = folder.write("own", "text");
  const int inheritable = open(path.c_str(), O_RDONLY);
  setenv("FRUSTA_TEST_VARIABLE", "1", 1);
  EXPECT_EQ(ask("d", path), "");
  EXPECT_TRUE(std::filesystem::exists(path));
  close(inheritable);
}

TEST(Child, ARefusalIsOneShortPlainLine) {
  EXPECT_THAT([] { ask("r", "a\nb\xFF" + std::string(1000, 'c')); },
              ::testing::ThrowsMessage<core::InputError>("a?b?" + std::string(296, 'c')));
}

TEST(Child, ADeathIsReported) {
  EXPECT_THAT([] { ask("x", ""); }, is_refused_with("status 7"));
}

TEST(Child, IsStoppedAtEachLimit) {
  ChildLimits limits = limits_for_tests;
  limits.answer_bytes = 3;
  EXPECT_THAT([&] { ask("e", "four", limits); }, is_refused_with("limit of 3 bytes"));
  limits.cpu_s = 1;
  EXPECT_THAT([&] { ask("s", "", limits); }, is_refused_with("more than 1 s of processor time"));
  limits.wall_s = 0.05;
  EXPECT_THAT([&] { ask("s", "", limits); }, is_refused_with("more than 0.05 s to read"));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "A child is left";
}

}  // namespace
}  // namespace frusta::avatar

/// This program is its own child, as `frusta` is.
int main(int count, char** words) {
  using namespace frusta::avatar;
  if (count == 2 && words[1] == upload_child_argument) return run_upload_child();
  if (count == 2 && words[1] == test_child_argument) return answer_parent(test_answer);
  ::testing::InitGoogleMock(&count, words);
  return RUN_ALL_TESTS();
}
