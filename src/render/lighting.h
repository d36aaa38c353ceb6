#pragma once

#include <glm/vec4.hpp>

#include <map>
#include <optional>
#include <string>

#include "light/environment.h"
#include "light/ggx.h"
#include "light/settings.h"
#include "render/gl.h"

namespace frusta::render {

/// A scene's light, in the form that shaders/lighting.glsl takes. Maps are filtered when a material first needs them.
class Lighting {
 public:
  explicit Lighting(const light::Settings& settings);

  /// #define lines.
  std::string macros() const;

  struct Microfacets {
    glm::vec4 mirror_fit{0};
    glm::vec4 grazing_fit{0};
    float map_scale = 0;
    /// 0 under uniform light.
    GLuint glossy_map = 0;
  };

  /// For a material of one roughness, or, without it, for one whose roughness comes from a texture.
  Microfacets microfacets(std::optional<float> roughness);

 private:
  gl::Texture glossy_atlas() const;

  light::Tonemap tonemap_;
  light::Environment environment_;
  light::ReflectanceFit reflectance_ = light::fit_reflectance();
  /// By steps of roughness; the atlas has none.
  std::map<std::optional<int>, gl::Texture> glossy_maps_;
};

}  // namespace frusta::render
