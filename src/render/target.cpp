#include "render/target.h"

#include <algorithm>
#include <array>

#include "core/error.h"

namespace frusta::render {
namespace {

gl::Texture attachment(GLenum format, geometry::Size size, int samples) {
  auto texture = gl::Texture::create(samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D);
  if (samples > 1) {
    glTextureStorage2DMultisample(texture, samples, format, size.width, size.height, GL_TRUE);
  } else {
    glTextureStorage2D(texture, 1, format, size.width, size.height);
    // An integer texture with a linear filter is incomplete.
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  }
  return texture;
}

int rounded_up(int side) { return (side + 31) / 32 * 32; }

}  // namespace

gl::Texture texel_texture(geometry::Size size, int samples) { return attachment(GL_RG32UI, size, samples); }

Target::Target(geometry::Size capacity, int samples)
    : capacity_(capacity),
      texels_(texel_texture(capacity, samples)),
      depth_(attachment(GL_DEPTH_COMPONENT32F, capacity, samples)) {
  glNamedFramebufferTexture(framebuffer_, GL_COLOR_ATTACHMENT0, texels_, 0);
  glNamedFramebufferTexture(framebuffer_, GL_DEPTH_ATTACHMENT, depth_, 0);
  gl::check("making a target to draw in");
  if (glCheckNamedFramebufferStatus(framebuffer_, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw core::Error("the OpenGL driver cannot draw with {} samples a pixel; try --msaa 1", samples);
  }
}

void Target::begin(geometry::Size size, float far_depth) const {
  constexpr std::array<GLuint, 4> empty{};
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_);
  glViewport(0, 0, size.width, size.height);
  glClearBufferuiv(GL_COLOR, 0, empty.data());
  glClearBufferfv(GL_DEPTH, 0, &far_depth);
}

std::vector<glm::vec2> Target::sample_positions(int samples) {
  std::vector<glm::vec2> positions(samples, glm::vec2(0.5F));
  if (samples == 1) return positions;
  for (int i = 0; i < samples; ++i) glGetMultisamplefv(GL_SAMPLE_POSITION, i, &positions[i].x);
  return positions;
}

Target TargetPool::take(geometry::Size size) {
  const geometry::Size wanted{rounded_up(size.width), rounded_up(size.height)};
  const auto waste = [&](const Spare& spare) {
    const auto [width, height] = spare.target.capacity();
    const bool fits = width >= wanted.width && height >= wanted.height;
    return fits ? double(width) * height / (double(wanted.width) * wanted.height) : HUGE_VAL;
  };
  const auto best = std::ranges::min_element(spares_, {}, waste);
  if (best == spares_.end() || waste(*best) > 1.5) return {wanted, samples_};
  Target target = std::move(best->target);
  spares_.erase(best);
  return target;
}

void TargetPool::give_back(Target target) { spares_.push_back({std::move(target)}); }

void TargetPool::trim() {
  std::erase_if(spares_, [](const Spare& spare) { return !spare.was_used; });
  for (Spare& spare : spares_) spare.was_used = false;
}

}  // namespace frusta::render
