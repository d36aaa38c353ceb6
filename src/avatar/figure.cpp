#include "avatar/figure.h"

#include <algorithm>

#include "model/shapes.h"
#include "model/shapes/figure/looks.h"

namespace frusta::avatar {

Figure built_in_figure(std::uint32_t variant) {
  constexpr std::uint32_t triangles = 4672;
  const model::figure::Looks looks = model::figure::looks_of(variant);
  return {.model = model::make_shape({model::ShapeKind::figure, triangles, variant}),
          .walk_m_per_s = looks.build.scale * looks.gait.stride / looks.gait.period_s};
}

std::optional<std::uint32_t> animation_named(const model::Model& model, std::string_view name) {
  const auto found = std::ranges::find(model.animations, name, &model::Animation::name);
  if (found == model.animations.end()) return std::nullopt;
  return found - model.animations.begin();
}

}  // namespace frusta::avatar
