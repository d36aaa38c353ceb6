#include "plan/plan.h"

#include <gtest/gtest.h>

#include <set>

#include "support/errors.h"

namespace frusta::plan {
namespace {

Request request_for(int ranks, int models) { return {.node_of_rank = std::vector<int>(ranks), .models = models}; }

void collect_models(const Plan& plan, RoleId id, std::multiset<int>& models) {
  const Role& role = plan.roles[id];
  models.insert(role.models.begin(), role.models.end());
  for (const RoleId child : role.children) {
    EXPECT_EQ(plan.roles[child].parent, role.kind == Kind::merge ? std::optional(id) : std::nullopt);
    collect_models(plan, child, models);
  }
}

TEST(Plan, GivesThePublishedTrees) {
  for (const auto [ranks, models, merges, fan_in] : {std::array{74, 64, 9, 8}, {22, 16, 5, 4}, {4, 2, 1, 2}}) {
    const Plan plan = make_plan(request_for(ranks, models));
    EXPECT_EQ(std::ssize(plan.all(Kind::content)), models);
    EXPECT_EQ(std::ssize(plan.all(Kind::merge)), merges);
    EXPECT_EQ(plan.fan_in, fan_in);
    for (int rank = 1; rank < ranks; ++rank) EXPECT_EQ(plan.hosted_by(rank).size(), 1U);
  }
}

TEST(Plan, OneRankHostsEverything) {
  const Plan plan = make_plan(request_for(1, 5));
  EXPECT_EQ(plan.describe(0), "gateway, content");
  EXPECT_EQ(plan.roles[plan.all(Kind::content).at(0)].models.size(), 5U);
}

TEST(Plan, EveryModelReachesTheGatewayOnceWithinTheFanIn) {
  for (const int models : {1, 2, 7, 64}) {
    for (int ranks = 1; ranks < 90; ranks += 1 + ranks / 8) {
      for (int fan_in = 2; fan_in <= 9; ++fan_in) {
        Request request = request_for(ranks, models);
        request.fan_in = fan_in;
        const Plan plan = make_plan(request);
        std::multiset<int> found;
        collect_models(plan, plan.all(Kind::gateway).at(0), found);
        ASSERT_EQ(std::ssize(found), models);
        ASSERT_EQ(std::ssize(std::set(found.begin(), found.end())), models);
        for (const Role& role : plan.roles) ASSERT_TRUE(role.rank < ranks && std::ssize(role.children) <= fan_in);
      }
    }
  }
}

TEST(Plan, KnowsWhichLayersLeaveTheirNode) {
  const Plan plan = make_plan({.node_of_rank = {0, 0, 1, 1}, .models = 4});
  std::vector<std::pair<bool, int>> found;
  for (const RoleId id : plan.all(Kind::content))
    found.emplace_back(plan.roles[id].leaves_node, plan.roles[id].gpu_slot);
  EXPECT_EQ(found, (std::vector<std::pair<bool, int>>{{false, 0}, {false, 1}, {true, 0}, {true, 1}}));
}

TEST(Plan, FollowsOrRefusesGivenCounts) {
  Request request = request_for(7, 16);
  request.counts = {.merge = 2};
  EXPECT_EQ(make_plan(request).all(Kind::content).size(), 4U);
  request.counts = {.content = 6, .merge = 2};
  EXPECT_THAT([&] { make_plan(request); }, testing::is_refused_with("--ranks", "more than the job's 7"));
  request.counts = {.content = 17};
  EXPECT_THAT([&] { make_plan(request); }, testing::is_refused_with("only 16"));
}

}  // namespace
}  // namespace frusta::plan
