#include "roles/file_gateway.h"

#include "core/files.h"
#include "image/write.h"
#include "roles/results.h"
#include "roles/timer.h"

namespace frusta::roles {

FileGateway::FileGateway(const Post& post, const scene::Scene& scene, FileSettings settings)
    : post_(post),
      camera_(scene.camera),
      settings_(std::move(settings)),
      backdrop_(scene.light),
      answers_(post.role().children.size()),
      pool_(post.threads()) {
  if (settings_.video) video::encoder_name();  // Loads the encoder, or says why not, while the models load.
  post_.send(plan::director_id, Ready{});
}

void FileGateway::receive(Message message) {
  if (const auto* start = std::get_if<Start>(&message.head)) {
    bounds_ = start->bounds;
    issue_ticks();
    if (settings_.video) video_.emplace(settings_.folder / video_name, settings_.size, settings_.fps, post_.threads());
  } else if (std::holds_alternative<Interrupted>(message.head)) {
    throw core::Error("interrupted after {} of {} frames", written_, settings_.frames);
  } else {
    for (Answers& answers : answers_.add(std::move(message))) resolve(std::move(answers));
  }
}

geometry::View FileGateway::view_of(std::uint32_t number) const {
  return scene::view_at(camera_, bounds_, settings_.size, number / settings_.fps);
}

void FileGateway::issue_ticks() {
  for (; issued_ < settings_.frames && issued_ - written_ < settings_.in_flight; ++issued_) {
    const Tick tick{{post_.id(), issued_}, {issued_ / settings_.fps, {view_of(issued_)}}};
    for (const RoleId content : post_.plan().all(plan::Kind::content)) post_.send(content, tick);
  }
}

void FileGateway::resolve(Answers answers) {
  const std::uint32_t number = answers.tick.number;
  const StageTimer timer(post_.role().rank, record::Stage::resolve);
  const layer::Planes planes = settings_.depth_pictures ? layer::Planes::color_and_distance : layer::Planes::color;
  const SharedFrame frame = std::make_shared<layer::Frame>(
      layer::resolve(layer::sorted_patches(answers.layers), view_of(number), backdrop_, planes, pool_));
  TickDone done{.frames = 1, .spans = std::move(answers.spans)};
  done.spans.push_back(timer.finish(answers.bytes));

  std::shared_future<record::Span> pictures;
  if (settings_.pictures || settings_.depth_pictures) {
    pictures = pool_.submit([this, number, frame] { return write_pictures(number, *frame); });
  }
  writer_.post(post_.guarded(
      [this, number, frame, done = std::move(done), pictures] { finish_frame(number, *frame, done, pictures); }));
}

record::Span FileGateway::write_pictures(std::uint32_t number, const layer::Frame& frame) const {
  const StageTimer timer(post_.role().rank, record::Stage::png);
  std::uint64_t bytes = 0;
  const auto write = [&](std::string_view kind, std::string_view extension, const core::Bytes& contents) {
    core::write_file(settings_.folder / picture_name(kind, number, extension), contents);
    bytes += contents.size();
  };
  if (settings_.pictures) {
    write("frame", "png",
          image::encode_png(frame.color, backdrop_.is_transparent() ? image::Alpha::keep : image::Alpha::drop));
  }
  if (settings_.depth_pictures) {
    write("depth", "png", image::encode_depth_png(frame.distance));
    write("depth", "pfm", image::encode_pfm(frame.distance));
  }
  return timer.finish(bytes);
}

void FileGateway::finish_frame(std::uint32_t number, const layer::Frame& frame, TickDone done,
                               const std::shared_future<record::Span>& pictures) {
  const bool is_last = number + 1 == settings_.frames;
  const StageTimer timer(post_.role().rank, record::Stage::video);
  if (video_) {
    video_->add(frame.color);
    done.spans.push_back(timer.finish());
  }
  if (pictures.valid()) done.spans.push_back(pictures.get());
  if (video_ && is_last) video_->finish();

  post_.defer([this] {
    ++written_;
    issue_ticks();
  });
  post_.send(plan::director_id, std::move(done));
  if (is_last) post_.send(plan::director_id, Finished{settings_.size}, payload_of(frame.color));
}

}  // namespace frusta::roles
