#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <optional>

#include "core/pool.h"
#include "layer/resolve.h"
#include "light/backdrop.h"
#include "roles/answers.h"
#include "roles/role.h"
#include "scene/scene.h"
#include "video/mp4_writer.h"

namespace frusta::roles {

struct FileSettings {
  std::filesystem::path folder;
  geometry::Size size;
  std::uint32_t frames = 1;
  double fps = 30;
  bool pictures = true;
  bool depth_pictures = false;
  bool video = false;
  /// Ticks that are issued and not yet written.
  std::uint32_t in_flight = 4;
};

/// The gateway of a batch run: it issues a tick for each frame, resolves the answers, and writes files.
class FileGateway : public Role {
 public:
  FileGateway(const Post& post, const scene::Scene& scene, FileSettings settings);
  void receive(Message message) override;

 private:
  using SharedFrame = std::shared_ptr<const layer::Frame>;

  void issue_ticks();
  void resolve(Answers answers);
  record::Span write_pictures(std::uint32_t number, const layer::Frame& frame) const;
  void finish_frame(std::uint32_t number, const layer::Frame& frame, TickDone done,
                    const std::shared_future<record::Span>& pictures);
  geometry::View view_of(std::uint32_t number) const;

  Post post_;
  scene::Camera camera_;
  FileSettings settings_;
  light::Backdrop backdrop_;
  AnswerBox answers_;
  geometry::Box bounds_;
  std::uint32_t issued_ = 0;
  std::uint32_t written_ = 0;

  std::optional<video::Mp4Writer> video_;
  core::Pool pool_;
  /// Finishes frames in their order.
  core::Pool writer_{1};
};

}  // namespace frusta::roles
