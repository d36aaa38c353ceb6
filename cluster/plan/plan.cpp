#include "plan/plan.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/names.h"

namespace frusta::plan {
namespace {

constexpr int widest_automatic_fan_in = 8;

struct Counts {
  int content;
  int merge;
  int gateway;
};

Counts counts_for(const Request& request) {
  const int ranks = static_cast<int>(request.node_of_rank.size()) - request.counts.load.value_or(0);
  const int sources = request.single_pass ? 1 : request.models;
  const RankCounts& asked = request.counts;
  if (asked.content > sources) {
    throw core::InputError("--ranks: {} content ranks, but only {} to draw", *asked.content, sources);
  }

  const int others = asked.merge.value_or(0) + asked.gateway.value_or(asked.merge > 0 ? 1 : 0);
  const int content = asked.content.value_or(std::clamp(ranks - others, 1, sources));
  const int gateway = asked.gateway.value_or(ranks > content + asked.merge.value_or(0) ? 1 : 0);
  const int merge = asked.merge.value_or(std::max(ranks - content - gateway, 0));
  if (content + merge + gateway > ranks) {
    throw core::InputError("--ranks: {} content, {} merge and {} gateway ranks are more than the job's {}{}", content,
                           merge, gateway, std::max(ranks, 0), asked.load ? " besides its load ranks" : "");
  }
  return {content, merge, gateway};
}

/// Splits a level into as few groups as the fan-in allows, of nearly equal size.
std::vector<std::vector<RoleId>> groups_of(const std::vector<RoleId>& level, std::size_t fan_in) {
  std::vector<std::vector<RoleId>> groups((level.size() + fan_in - 1) / fan_in);
  for (std::size_t i = 0; i < level.size(); ++i) groups[i * groups.size() / level.size()].push_back(level[i]);
  return groups;
}

int merges_in_tree(int leaves, int fan_in) {
  int merges = 0;
  for (std::vector<RoleId> level(leaves); level.size() > 1;) {
    const auto groups = groups_of(level, fan_in);
    merges += static_cast<int>(std::ranges::count_if(groups, [](const auto& group) { return group.size() > 1; }));
    level.resize(groups.size());
  }
  return merges;
}

/// The narrowest tree that has a rank for each merge.
int automatic_fan_in(const Counts& counts) {
  int fan_in = 2;
  while (fan_in < widest_automatic_fan_in && merges_in_tree(counts.content, fan_in) > counts.merge) ++fan_in;
  return fan_in;
}

RoleId add(Plan& plan, Role role) {
  plan.roles.push_back(std::move(role));
  return plan.roles.size() - 1;
}

/// Returns the roles at the top. The gateway resolves up to a fan-in of layers itself, so the last merge is there only
/// if a rank is left for it.
std::vector<RoleId> add_tree(Plan& plan, std::vector<RoleId> level, int first_rank, int ranks) {
  int merges = 0;
  while (std::ssize(level) > (merges < ranks ? 1 : plan.fan_in)) {
    std::vector<RoleId> above;
    for (const std::vector<RoleId>& group : groups_of(level, plan.fan_in)) {
      if (group.size() == 1) {
        above.push_back(group[0]);
        continue;
      }
      const int rank = ranks > 0 ? first_rank + merges % ranks : plan.roles[group[merges % group.size()]].rank;
      above.push_back(add(plan, {.kind = Kind::merge, .rank = rank, .children = group}));
      for (const RoleId child : group) plan.roles[child].parent = above.back();
      ++merges;
    }
    level = std::move(above);
  }
  return level;
}

void place_on_nodes(Plan& plan, const std::vector<int>& node_of_rank) {
  const auto node_of = [&](RoleId id) { return node_of_rank[plan.roles[id].rank]; };
  const std::vector<RoleId> gateways = plan.all(Kind::gateway);
  std::map<int, int> slots_taken;
  for (const RoleId id : plan.all(Kind::content)) {
    std::vector<RoleId> path = gateways;
    for (auto up = plan.roles[id].parent; up; up = plan.roles[*up].parent) path.push_back(*up);
    plan.roles[id].leaves_node = std::ranges::any_of(path, [&](RoleId other) { return node_of(other) != node_of(id); });
    plan.roles[id].gpu_slot = slots_taken[node_of(id)]++;
  }
}

void add_frame_path(Plan& plan, const Request& request) {
  const Counts counts = counts_for(request);
  plan.fan_in = request.fan_in.value_or(automatic_fan_in(counts));
  for (int rank = 0; rank < std::max(counts.gateway, 1); ++rank) add(plan, {.kind = Kind::gateway, .rank = rank});

  // Dealing models out in turn spreads near ones, which cost more, over the ranks.
  for (int i = 0; i < counts.content; ++i) {
    Role role{.kind = Kind::content, .rank = counts.gateway + i};
    for (int model = i; model < request.models; model += counts.content) role.models.push_back(model);
    add(plan, std::move(role));
  }

  const std::vector<RoleId> top =
      add_tree(plan, plan.all(Kind::content), counts.gateway + counts.content, counts.merge);
  for (const RoleId gateway : plan.all(Kind::gateway)) plan.roles[gateway].children = top;
  place_on_nodes(plan, request.node_of_rank);
}

/// On the last ranks, which launchers put on the nodes farthest from the gateway's.
void add_generators(Plan& plan, int ranks) {
  add(plan, {.kind = Kind::conductor});
  if (ranks == 0) add(plan, {.kind = Kind::load});
  for (int rank = plan.ranks - ranks; rank < plan.ranks; ++rank) add(plan, {.kind = Kind::load, .rank = rank});
}

template <class Predicate>
std::vector<RoleId> roles_where(const Plan& plan, Predicate predicate) {
  std::vector<RoleId> found;
  for (RoleId id = 0; id < plan.roles.size(); ++id) {
    if (predicate(plan.roles[id])) found.push_back(id);
  }
  return found;
}

}  // namespace

std::vector<RoleId> Plan::all(Kind kind) const {
  return roles_where(*this, [kind](const Role& role) { return role.kind == kind; });
}

std::optional<RoleId> Plan::find(Kind kind) const {
  const auto found = std::ranges::find(roles, kind, &Role::kind);
  return found == roles.end() ? std::nullopt : std::optional<RoleId>(found - roles.begin());
}

RoleId Plan::leader() const {
  if (const auto conductor = find(Kind::conductor)) return *conductor;
  return find(Kind::reception).value_or(*find(Kind::gateway));
}

std::vector<RoleId> Plan::hosted_by(int rank) const {
  return roles_where(*this, [rank](const Role& role) { return role.rank == rank; });
}

std::string Plan::describe(int rank) const {
  std::string text;
  for (const Kind kind : {Kind::gateway, Kind::merge, Kind::content, Kind::load}) {
    if (std::ranges::none_of(roles, [&](const Role& role) { return role.rank == rank && role.kind == kind; })) continue;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", core::name_of(kind));
  }
  return text.empty() ? "idle" : text;
}

std::optional<int> RankCounts::total() const {
  return content ? std::optional(*content + merge.value_or(0) + gateway.value_or(1) + load.value_or(0)) : std::nullopt;
}

Plan make_plan(const Request& request) {
  if (request.counts.load && !request.generates_load) throw core::InputError("--ranks: only loadtest has load ranks");
  if (request.counts.gateway > 1 && !request.serves)
    throw core::InputError("--ranks: a batch job has one gateway at most");
  Plan plan{.ranks = static_cast<int>(request.node_of_rank.size())};
  add(plan, {.kind = Kind::director});
  if (request.models > 0) add_frame_path(plan, request);
  if (request.serves) add(plan, {.kind = Kind::reception});
  if (request.generates_load) add_generators(plan, request.models > 0 ? request.counts.load.value_or(0) : plan.ranks);
  return plan;
}

}  // namespace frusta::plan
