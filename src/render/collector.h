#pragma once

#include <functional>
#include <span>
#include <vector>

#include "layer/sheet.h"
#include "render/gl.h"
#include "render/target.h"

namespace frusta::render {

/// Copies what was drawn into one plain buffer, which is read back for many sheets at once.
class Collector {
 public:
  /// The texels last only for the call.
  using Sink = std::function<void(std::span<const layer::Sheet>)>;

  explicit Collector(int samples);

  /// Queues the target's content as `sheet`; with several samples also as the sheet of the next order, for the far side
  /// of silhouettes. Calls the sink if the buffer is full.
  void add(const Target& target, const layer::Sheet& sheet, const geometry::View& view, const Sink& sink);

  /// Waits for what is queued, and gives it to the sink.
  void deliver(const Sink& sink);

 private:
  void gather(const Target& target, geometry::Size size, const geometry::View& view);
  void read(GLuint framebuffer, GLenum attachment, layer::Sheet sheet, const Sink& sink);

  int samples_;
  gl::Program gather_program_;
  gl::VertexArray no_vertices_ = gl::VertexArray::create();
  gl::Framebuffer gathered_ = gl::Framebuffer::create();
  std::array<gl::Texture, 2> gathered_texels_;
  geometry::Size gathered_size_;

  gl::Buffer buffer_;
  std::span<const layer::Texel> mapped_;
  std::size_t used_ = 0;
  std::vector<layer::Sheet> queued_;
};

}  // namespace frusta::render
