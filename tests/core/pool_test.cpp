#include "core/pool.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace frusta::core {
namespace {

TEST(Pool, VisitsEachIndexOnceEvenFromItsOwnTasks) {
  Pool pool(3);
  std::vector<int> visits(400);
  pool.for_each(
      20, [&](std::size_t outer) { pool.for_each(20, [&](std::size_t inner) { ++visits[20 * outer + inner]; }); });
  EXPECT_EQ(visits, std::vector(400, 1));
}

TEST(Pool, PassesOnExceptions) {
  Pool pool(2);
  EXPECT_THROW(pool.for_each(9, [](std::size_t index) { std::ignore = std::vector<int>(5).at(index); }),
               std::out_of_range);
  EXPECT_THROW(pool.submit([] { return std::vector<int>().at(0); }).get(), std::out_of_range);
}

TEST(Pool, OneThreadKeepsTheOrder) {
  Pool pool(1);
  std::string order;
  for (const char letter : {'a', 'b', 'c'}) pool.post([&order, letter] { order += letter; });
  EXPECT_EQ(pool.submit([&] { return order; }).get(), "abc");
}

}  // namespace
}  // namespace frusta::core
