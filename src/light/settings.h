#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <filesystem>
#include <string_view>
#include <variant>

namespace frusta::light {

enum class Tonemap { neutral, none };
constexpr auto names(Tonemap) { return std::to_array<std::string_view>({"neutral", "none"}); }

struct BuiltInSky {};
struct ShowEnvironment {};
struct Transparent {};

/// A scene's [light] table.
struct Settings {
  /// The sky, an equirectangular picture, or a uniform linear radiance.
  std::variant<BuiltInSky, std::filesystem::path, glm::vec3> environment;
  /// Multiplies the environment.
  float intensity = 1;
  Tonemap tonemap = Tonemap::neutral;
  /// What lies behind the models. A color is sRGB, from 0 to 1.
  std::variant<ShowEnvironment, Transparent, glm::vec3> background;
};

}  // namespace frusta::light
