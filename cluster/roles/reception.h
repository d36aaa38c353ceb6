#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/clock.h"
#include "core/pool.h"
#include "roles/crowd.h"
#include "roles/role.h"
#include "scene/actor.h"
#include "server/server.h"

namespace frusta::roles {

struct ReceptionSettings {
  server::Settings server;
  scene::Levels levels = scene::Levels::add;
  /// Ends the job after so long.
  std::optional<double> seconds;
  /// Called once clients may connect.
  std::function<void(const Post&, const server::Address&)> on_serving;
  /// Whether to say who joins and leaves.
  bool logs_clients = true;
};

/// The one address of a live job. It ends the clients' connections, keeps the crowd, and deals the frames that are due
/// to the gateways.
class Reception : public Role {
 public:
  Reception(const Post& post, scene::Scene scene, ReceptionSettings settings);
  void receive(Message message) override;

 private:
  struct Gateway {
    int clients = 0;
    int open_orders = 0;
  };

  void open(const Start& start);
  void on(const server::Joined& joined);
  void on(const server::Moved& moved);
  void on(server::Uploaded& uploaded);
  void on(const server::Left& left);
  void on(server::Due) {}
  void show_avatar(const AvatarReady& ready);
  void place_orders();

  Post post_;
  scene::Scene scene_;
  ReceptionSettings settings_;
  core::Stopwatch scene_clock_;
  std::optional<Crowd> crowd_;
  std::map<RoleId, Gateway> gateways_;
  std::map<server::ClientId, RoleId> gateway_of_;
  /// Events that come before the job has started.
  std::vector<server::Event> early_;
  server::Server server_;
  /// One upload at a time leaves the processors to the frames.
  core::Pool converter_{1};
  std::jthread alarm_;
};

}  // namespace frusta::roles
