#pragma once

#include <map>
#include <optional>
#include <string>

#include "light/environment.h"
#include "light/settings.h"
#include "render/gl.h"

namespace frusta::render {

/// A scene's light, in the form that shaders/lighting.glsl takes. Maps are filtered when a material first needs them.
class Lighting {
 public:
  explicit Lighting(const light::Settings& settings);

  /// #define lines.
  std::string macros() const;

  struct Gloss {
    /// #define lines.
    std::string macros;
    /// 0 under uniform light.
    GLuint map = 0;
  };

  /// For a material of one roughness, which is rounded to a step so that materials share shaders and maps; or, without
  /// it, for one whose roughness comes from a texture.
  Gloss gloss(std::optional<float> roughness);

 private:
  gl::Texture glossy_atlas() const;

  light::Tonemap tonemap_;
  light::Environment environment_;
  /// By steps of roughness; the atlas has none.
  std::map<std::optional<int>, gl::Texture> glossy_maps_;
};

}  // namespace frusta::render
