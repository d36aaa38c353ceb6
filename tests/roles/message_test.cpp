#include "roles/message.h"

#include <gtest/gtest.h>

#include "roles/answers.h"

namespace frusta::roles {
namespace {

TEST(Message, CrossesTheWire) {
  const Message back = from_wire(to_wire({1, 2, Ready{.renderer = "GPU", .warnings = {"a", "", "bc"}}, {7, 8, 9}}));
  EXPECT_EQ(std::pair(back.from, back.to), std::pair(1U, 2U));
  EXPECT_EQ(std::get<Ready>(back.head).renderer, "GPU");
  EXPECT_EQ(std::get<Ready>(back.head).warnings, (std::vector<std::string>{"a", "", "bc"}));
  EXPECT_EQ(back.payload, (core::Bytes{7, 8, 9}));
}

TEST(Message, IsRefusedIfItsHeadIsCut) {
  const core::Bytes whole = to_wire({.head = Failure{2, "a long enough text"}});
  for (std::size_t size = 0; size < whole.size() - 16; ++size) {
    core::Bytes cut(whole.begin(), whole.begin() + size);
    core::append(cut, std::uint64_t{0});
    EXPECT_THROW(from_wire(cut), core::Error) << size;
  }
}

TEST(AnswerBox, WaitsForEveryChildOfEachTick) {
  AnswerBox box(2);
  EXPECT_FALSE(box.add({.head = Layer{.tick = {1, 0}}, .payload = {1}}));
  EXPECT_FALSE(box.add({.head = Layer{.tick = {1, 1}}, .payload = {2}}));
  EXPECT_FALSE(box.add({.head = Layer{.tick = {2, 0}}, .payload = {3}}));
  const Answers answers = box.add({.head = Layer{.tick = {1, 0}}, .payload = {4, 5}}).value();
  EXPECT_EQ(answers.layers, (std::vector<core::Bytes>{{1}, {4, 5}}));
  EXPECT_EQ(answers.bytes, 3U);
}

}  // namespace
}  // namespace frusta::roles
