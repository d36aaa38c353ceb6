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

/// How many different built-in figures clients get.
constexpr std::uint32_t figure_variants = 32;

}  // namespace

Content::Content(const Post& post, const scene::Scene& scene, const ContentSettings& settings)
    : post_(post),
      settings_(settings),
      light_(scene.light),
      codec_(settings.codec.value_or(post.role().leaves_node ? codec::Codec::fast : codec::Codec::raw)),
      lanes_{make_easel(0)} {
  std::vector<scene::Placement> placements;
  for (const std::uint16_t model : post.role().models) placements.push_back(scene.models[model]);

  const render::Context& context = lanes_[0]->context();
  Ready ready{.renderer = context.renderer(), .is_software = context.is_software()};
  if (ready.is_software && post.threads() > 1 && settings.pace != Pace::one_tick) lanes_.push_back(make_easel(1));
  place(scene::load_actors(placements, levels_for(settings), ready.warnings), ready);
  post_.send(plan::director_id, std::move(ready));
}

std::shared_ptr<Easel> Content::make_easel(int lane) const {
  return std::make_shared<Easel>(post_.role().gpu_slot, lane, settings_.drawing, light_,
                                 lane_threads(settings_, post_.threads()));
}

void Content::on_every_lane(const std::function<void(Painter&)>& work) {
  std::vector<std::future<void>> done;
  done.reserve(lanes_.size());
  for (const std::shared_ptr<Easel>& lane : lanes_) done.push_back(lane->submit(work));
  for (const std::future<void>& lane : done) lane.wait();
  for (std::future<void>& lane : done) lane.get();
}

void Content::place(const std::vector<scene::Actor>& actors, Ready& ready) {
  for (const scene::Actor& actor : actors) {
    ready.bounds.add(actor.bounds);
    ready.triangles += model::triangles_of(*actor.model);
  }
  const std::vector<std::uint16_t>& sources = post_.role().models;
  on_every_lane([&](Painter& painter) {
    if (settings_.single_pass) return painter.add_source(0, actors);
    for (std::size_t i = 0; i < actors.size(); ++i) painter.add_source(sources[i], {actors[i]});
  });
  if (!post_.plan().find(plan::Kind::reception)) return;

  // The shader of the clients' figures is compiled before anyone waits for it.
  on_every_lane(
      [actor = figure(0)](Painter& painter) { painter.add_source(no_source, {actor}, Painter::Kind::avatar); });
  lanes_[0]
      ->submit([&](Painter& painter) {
        for (const std::uint16_t source : sources) {
          if (const geometry::Box box = painter.sweep(source); !box.empty()) ready.sweeps.push_back({source, box});
        }
      })
      .get();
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
  std::vector<std::shared_ptr<Easel>> easels{lanes_[ticks_++ % lanes_.size()]};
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
    const scene::Actor actor = is_upload ? avatar::uploaded_avatar(converted) : figure(avatar.variant);
    const auto add = [&](Painter& painter) { painter.add_source(avatar.source, {actor}, Painter::Kind::avatar); };
    if (is_upload) easel = make_easel(avatar.source);
    is_upload ? easel->submit(add).get() : on_every_lane(add);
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
    for (const std::shared_ptr<Easel>& lane : lanes_)
      lane->submit([source](Painter& painter) { painter.remove_source(source); });
  }
}

}  // namespace frusta::roles
