#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frusta::plan {

enum class Kind : std::uint8_t { director, gateway, merge, content, reception, conductor, load };
constexpr auto names(Kind) {
  return std::to_array<std::string_view>({"director", "gateway", "merge", "content", "reception", "conductor", "load"});
}

/// A role's place in its plan's list.
using RoleId = std::uint32_t;
inline constexpr RoleId director_id = 0;

struct Role {
  Kind kind = Kind::content;
  int rank = 0;
  /// The merge role that takes its layers. Without one, they go to the gateway that issued the tick.
  std::optional<RoleId> parent;
  /// The roles whose layers a merge role or a gateway waits for.
  std::vector<RoleId> children;

  /// A content role's models, by their place in the scene.
  std::vector<std::uint16_t> models;
  /// It takes this GPU of its node, modulo their number.
  int gpu_slot = 0;
  /// Whether its layers cross the network on their way to a gateway.
  bool leaves_node = false;
};

/// Which rank hosts which roles. Every rank makes the same plan for itself.
struct Plan {
  int ranks = 1;
  int fan_in = 0;
  std::vector<Role> roles;

  std::vector<RoleId> all(Kind kind) const;
  /// The first.
  std::optional<RoleId> find(Kind kind) const;
  /// The role that sets the work going, and says when it is done.
  RoleId leader() const;
  std::vector<RoleId> hosted_by(int rank) const;
  /// Such as "gateway, content", or "idle".
  std::string describe(int rank) const;
};

/// Ranks that host one kind of role alone. Those left out are chosen automatically.
struct RankCounts {
  std::optional<int> content;
  std::optional<int> merge;
  std::optional<int> gateway;
  /// For the clients of a load test, which otherwise share rank 0.
  std::optional<int> load;

  /// Set if the counts say how many ranks there are: content is given, with one gateway and no others unless they are.
  std::optional<int> total() const;
};

struct Request {
  /// Ranks with the same number share a machine.
  std::vector<int> node_of_rank;
  /// 0 for a load test of a server that is not part of the job.
  int models = 1;
  /// One role draws all the models.
  bool single_pass = false;
  std::optional<int> fan_in;
  RankCounts counts;
  bool serves = false;
  bool generates_load = false;
};

/// Ranks go to drawing first, up to one a model, then to a gateway, then to merging. A role without a rank of its own
/// shares one. Throws InputError if the counts cannot be met.
Plan make_plan(const Request& request);

}  // namespace frusta::plan
