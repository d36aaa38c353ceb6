#include "roles/content.h"

#include "avatar/avatar.h"
#include "layer/pack.h"
#include "model/count.h"
#include "roles/timer.h"

namespace frusta::roles {
namespace {

using record::Stage;
using render::Painter;

constexpr std::uint64_t color_bytes = 3;

/// llvmpipe transforms and sets up triangles on the thread that calls it, and its workers rest while that thread reads
/// back and packs. Several contexts keep them busy; each holds its own copy of a model that they share.
constexpr int max_software_easels = 4;

/// How many different built-in figures clients get.
constexpr std::uint32_t figure_variants = 32;

}  // namespace

Content::Content(const Post& post, const scene::Scene& scene, const ContentSettings& settings)
    : post_(post),
      settings_(settings),
      light_(scene.light),
      codec_(settings.codec.value_or(post.role().leaves_node ? codec::Codec::fast : codec::Codec::raw)),
      easels_{make_easel(0)} {
  std::vector<scene::Placement> placements;
  for (const std::uint16_t model : post.role().models) placements.push_back(scene.models[model]);

  const render::Context& context = easels_[0]->context();
  Ready ready{.renderer = context.renderer(), .is_software = context.is_software()};
  place(scene::load_actors(placements, levels_for(settings), ready.warnings), ready);
  if (post.plan().find(plan::Kind::reception)) {  // Compiles the shader that clients' figures will need.
    easels_[0]
        ->submit([&](Painter& painter) { painter.add_source(no_source, {figure(0)}, Painter::Kind::avatar); })
        .get();
  }
  post_.send(plan::director_id, std::move(ready));
}

std::shared_ptr<Easel> Content::make_easel(int lane) const {
  return std::make_shared<Easel>(post_.role().gpu_slot, lane, settings_.drawing, light_, post_.threads());
}

void Content::place(std::vector<scene::Actor> actors, Ready& ready) {
  for (const scene::Actor& actor : actors) {
    ready.bounds.add(actor.bounds);
    ready.triangles += model::triangles_of(*actor.model);
  }
  if (settings_.single_pass) {
    easels_[0]->submit([&](Painter& painter) { painter.add_source(0, std::move(actors)); }).get();
    return;
  }

  const int easels =
      ready.is_software ? std::min<int>({post_.threads(), max_software_easels, static_cast<int>(actors.size())}) : 1;
  while (std::ssize(easels_) < easels) easels_.push_back(make_easel(easels_.size()));
  const bool is_live = post_.plan().find(plan::Kind::reception).has_value();
  std::vector<std::future<Sweep>> placed;
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const std::uint16_t source = post_.role().models[i];
    placed.push_back(easels_[i % easels]->submit([source, is_live, actor = std::move(actors[i])](Painter& painter) {
      painter.add_source(source, {actor});
      return Sweep{source, is_live ? painter.sweep(source) : geometry::Box{}};
    }));
  }
  for (std::future<Sweep>& one : placed) {
    if (const Sweep sweep = one.get(); !sweep.box.empty()) ready.sweeps.push_back(sweep);
  }
}

void Content::receive(Message message) {
  if (const auto* avatar = std::get_if<AddAvatar>(&message.head)) {
    loader_.post(post_.guarded(
        [this, avatar = *avatar, converted = std::move(message.payload)] { add_avatar(avatar, converted); }));
  } else if (const auto* gone = std::get_if<RemoveAvatar>(&message.head)) {
    loader_.post([this, source = gone->source] { post_.defer([this, source] { remove_avatar(source); }); });
  } else {
    answer(std::get<Tick>(std::move(message.head)));
  }
}

void Content::answer(Tick tick) {
  std::vector<std::shared_ptr<Easel>> easels = easels_;
  for (const auto& [source, easel] : uploads_) easels.push_back(easel);
  const auto shared = std::make_shared<const Tick>(std::move(tick));
  for (const std::shared_ptr<Easel>& easel : easels) {
    easel->submit(
        post_.guarded([this, shared, parts = easels.size()](Painter& painter) { paint(painter, *shared, parts); }));
  }
}

void Content::paint(Painter& painter, const Tick& tick, std::uint16_t parts) const {
  const StageTimer timer(post_.role().rank, Stage::pose);
  delay(settings_.delay_ms);
  // Growing would copy the patches, and a layer is about as large as its easel's last.
  thread_local std::size_t last_size = 0;
  core::Bytes patches;
  patches.reserve(last_size + last_size / 4 + 4096);
  double pack_s = 0;
  const Painter::Tally tally = painter.draw(tick.moment, [&](auto sheets) {
    const core::Stopwatch stopwatch;
    for (const layer::Sheet& sheet : sheets) layer::pack(sheet, settings_.encoding, codec_, patches);
    pack_s += stopwatch.elapsed_s();
  });
  last_size = patches.size();

  const core::Stopwatch wrapping;
  core::Bytes payload = codec::wrap(codec_, std::move(patches));
  pack_s += wrapping.elapsed_s();

  // The stages take turns from model to model. They are recorded as if each had come whole after the last.
  const record::Span all = timer.finish();
  const double draw_s = all.wall_s - tally.pose_s - pack_s;
  const std::uint64_t rectangle_bytes = tally.rectangle_pixels * (color_bytes + layer::bytes_of(settings_.encoding));
  std::vector<record::Span> spans{{all.rank, Stage::pose, all.begin_s, tally.pose_s, 0},
                                  {all.rank, Stage::draw, all.begin_s + tally.pose_s, draw_s, rectangle_bytes},
                                  {all.rank, Stage::pack, all.begin_s + tally.pose_s + draw_s, pack_s, payload.size()}};
  post_.send(post_.role().parent.value_or(tick.id.gateway), Layer{tick.id, parts, codec_, std::move(spans)},
             std::move(payload));
}

scene::Actor Content::figure(std::uint32_t variant) {
  variant %= figure_variants;
  if (!figures_.contains(variant)) figures_[variant] = avatar::default_avatar(variant, levels_for(settings_));
  return figures_[variant];
}

void Content::add_avatar(const AddAvatar& avatar, core::ByteSpan converted) {
  const bool is_upload = !converted.empty();
  AvatarReady ready{avatar.source};
  std::shared_ptr<Easel> easel;
  try {
    easel = is_upload ? make_easel(avatar.source) : easels_[avatar.source % easels_.size()];
    const scene::Actor actor = is_upload ? avatar::uploaded_avatar(converted) : figure(avatar.variant);
    easel->submit([&](Painter& painter) { painter.add_source(avatar.source, {actor}, Painter::Kind::avatar); }).get();
  } catch (const std::exception& error) {
    if (!is_upload) throw;
    ready.error = fmt::format("the server cannot draw it: {}", error.what());
  }
  post_.defer([this, easel, is_upload, ready] {
    if (is_upload && ready.error.empty()) uploads_[ready.source] = easel;
    post_.send(*post_.plan().find(plan::Kind::reception), ready);
  });
}

void Content::remove_avatar(std::uint16_t source) {
  if (auto upload = uploads_.extract(source)) {
    loader_.post([easel = std::move(upload.mapped())] {});  // Closing it waits for its last ticks.
  } else {
    easels_[source % easels_.size()]->submit([source](Painter& painter) { painter.remove_source(source); });
  }
}

}  // namespace frusta::roles
