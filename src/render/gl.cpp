#include "render/gl.h"

#include "core/error.h"

namespace frusta::render::gl {

void check(const char* doing) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw core::Error("OpenGL ran out of memory while {}", doing);
  if (error != GL_NO_ERROR) throw core::Error("OpenGL error {:#x} while {}", error, doing);
}

}  // namespace frusta::render::gl
