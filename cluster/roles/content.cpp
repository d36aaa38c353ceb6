#include "roles/content.h"

#include "layer/pack.h"
#include "model/deform.h"
#include "roles/timer.h"

namespace frusta::roles {
namespace {

using record::Stage;

constexpr std::uint64_t color_bytes = 3;

std::uint64_t triangles_of(const model::Model& model) {
  std::uint64_t triangles = 0;
  for (const model::Part& part : model::parts_of(model)) {
    const model::Primitive& primitive = model.primitives[part.primitive];
    if (primitive.topology == model::Topology::triangles) triangles += primitive.indices.size() / 3;
  }
  return triangles;
}

}  // namespace

Content::Content(const Post& post, const scene::Scene& scene, const ContentSettings& settings)
    : post_(post),
      encoding_(settings.encoding),
      codec_(settings.codec.value_or(post.role().leaves_node ? codec::Codec::fast : codec::Codec::raw)),
      context_(post.role().gpu_slot),
      painter_(context_, settings.drawing, scene.light, post.threads()) {
  const std::vector<std::uint16_t>& models = post.role().models;
  std::vector<scene::Placement> placements;
  placements.reserve(models.size());
  for (const std::uint16_t model : models) placements.push_back(scene.models[model]);

  Ready ready{.renderer = context_.renderer(), .is_software = context_.is_software()};
  const scene::Levels levels = settings.drawing.lod_px > 0 ? scene::Levels::add : scene::Levels::none;
  std::vector<scene::Actor> actors = scene::load_actors(placements, levels, ready.warnings);
  for (const scene::Actor& actor : actors) {
    ready.bounds.add(actor.bounds);
    ready.triangles += triangles_of(*actor.model);
  }

  if (settings.single_pass) {
    painter_.add_source(0, std::move(actors));
  } else {
    for (std::size_t i = 0; i < models.size(); ++i) painter_.add_source(models[i], {std::move(actors[i])});
  }
  post_.send(plan::director_id, std::move(ready));
}

void Content::receive(Message message) {
  const Tick& tick = std::get<Tick>(message.head);
  const StageTimer timer(post_.role().rank, Stage::pose);
  core::Bytes patches;
  patches.reserve(last_size_ + last_size_ / 4 + 4096);
  double pack_s = 0;
  const render::Painter::Tally tally = painter_.draw(tick.scene_time_s, tick.views, [&](auto sheets) {
    const core::Stopwatch stopwatch;
    for (const layer::Sheet& sheet : sheets) layer::pack(sheet, encoding_, codec_, patches);
    pack_s += stopwatch.elapsed_s();
  });
  last_size_ = patches.size();

  const core::Stopwatch wrapping;
  core::Bytes payload = codec::wrap(codec_, std::move(patches));
  pack_s += wrapping.elapsed_s();

  // The stages take turns from model to model. They are recorded as if each had come whole after the last.
  const record::Span all = timer.finish();
  const double draw_s = all.wall_s - tally.pose_s - pack_s;
  const std::uint64_t rectangle_bytes = tally.rectangle_pixels * (color_bytes + layer::bytes_of(encoding_));
  std::vector<record::Span> spans{{all.rank, Stage::pose, all.begin_s, tally.pose_s, 0},
                                  {all.rank, Stage::draw, all.begin_s + tally.pose_s, draw_s, rectangle_bytes},
                                  {all.rank, Stage::pack, all.begin_s + tally.pose_s + draw_s, pack_s, payload.size()}};
  post_.send(post_.role().parent.value_or(tick.id.gateway), Layer{tick.id, codec_, std::move(spans)},
             std::move(payload));
}

}  // namespace frusta::roles
