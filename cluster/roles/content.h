#pragma once

#include <optional>

#include "codec/codec.h"
#include "layer/depth.h"
#include "render/context.h"
#include "render/painter.h"
#include "roles/role.h"
#include "scene/scene.h"

namespace frusta::roles {

struct ContentSettings {
  render::Settings drawing;
  layer::Encoding encoding = layer::Encoding::float32_reversed;
  /// Without one, `raw` within a node and `fast` across the network.
  std::optional<codec::Codec> codec;
  /// Draws all its models into one depth buffer.
  bool single_pass = false;
};

/// Loads its models, and answers each tick with their layer.
class Content : public Role {
 public:
  Content(const Post& post, const scene::Scene& scene, const ContentSettings& settings);
  void receive(Message message) override;

 private:
  Post post_;
  layer::Encoding encoding_;
  codec::Codec codec_;
  render::Context context_;
  render::Painter painter_;
  /// A layer is about as large as the last one.
  std::size_t last_size_ = 0;
};

}  // namespace frusta::roles
