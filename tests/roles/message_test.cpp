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
  const auto add = [&](RoleId child, TickId tick, std::uint16_t parts, std::uint8_t byte) {
    return box.add({.from = child, .head = Layer{tick, parts}, .payload = {byte}});
  };
  EXPECT_TRUE(add(7, {1, 0}, 1, 10).empty());
  EXPECT_TRUE(add(8, {1, 0}, 2, 11).empty());
  EXPECT_TRUE(add(7, {2, 0}, 1, 30).empty());
  EXPECT_TRUE(add(7, {1, 1}, 1, 20).empty());
  EXPECT_TRUE(add(8, {1, 1}, 1, 21).empty()) << "tick 0 comes first";
  const std::vector<Answers> complete = add(8, {1, 0}, 2, 12);
  ASSERT_EQ(complete.size(), 2U);
  EXPECT_EQ(complete[0].layers, (std::vector<core::Bytes>{{10}, {11}, {12}}));
  EXPECT_EQ(complete[1].bytes, 2U);
}

}  // namespace
}  // namespace frusta::roles
