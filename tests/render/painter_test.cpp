#include "render/painter.h"

#include <gtest/gtest.h>

#include <glm/gtc/matrix_transform.hpp>

#include <map>

#include "image/srgb.h"
#include "model/shapes.h"

// Mesa and LLVM keep memory until the process ends.
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

namespace frusta::render {
namespace {

const light::Settings furnace{.environment = glm::vec3(0.5), .tonemap = light::Tonemap::none};
const geometry::View ahead{.position = {0, 0, 2}, .tangents = {-0.5, 0.5, -0.5, 0.5}, .size = {64, 64}};

scene::Actor actor_of(model::ShapeKind kind, const scene::Finish& finish = {}, glm::dvec3 position = {}) {
  return {.model = std::make_shared<model::Model>(model::make_shape({kind})),
          .finish = finish,
          .world_from_model = glm::translate(glm::dmat4(1), position)};
}

/// What each sheet holds at one pixel of the view, by order.
std::map<int, layer::Texel> texels_at(int x, int y, std::vector<scene::Actor> actors, int samples) {
  const Context context(0);
  Painter painter(context, {.samples = samples}, furnace, 1);
  painter.add_source(0, std::move(actors));
  std::map<int, layer::Texel> found;
  painter.draw({.views = {ahead}}, [&](auto sheets) {
    for (const layer::Sheet& sheet : sheets) {
      const layer::Texel texel = sheet.texels[(y - sheet.rect.y) * sheet.rect.width + x - sheet.rect.x];
      if (samples_of(texel) != 0) found[sheet.order] = texel;
    }
  });
  return found;
}

TEST(Painter, AWhiteSurfaceVanishesInUniformLight) {
  for (const float metallic : {0.0F, 1.0F}) {
    for (const float roughness : {0.1F, 0.6F, 1.0F}) {
      const scene::Finish white{.color = glm::vec4(1), .metallic = metallic, .roughness = roughness};
      const auto texels = texels_at(42, 30, {actor_of(model::ShapeKind::sphere, white)}, 1);
      ASSERT_EQ(texels.size(), 1U);
      EXPECT_NEAR(image::channel(texels.begin()->second.color, 1), 255 * image::srgb_from_linear(0.5), 1);
    }
  }
}

TEST(Painter, PeelsEveryBlendedSurfaceFromTheFront) {
  model::Model panes = model::make_shape({model::ShapeKind::plate});
  panes.nodes.resize(6, panes.nodes[0]);
  for (int i = 0; i < 5; ++i) panes.nodes[i].rest.translation.z = -0.25 * (i * 2 % 5);
  for (const int samples : {1, 4}) {
    const scene::Actor actor{.model = std::make_shared<model::Model>(panes), .finish = {.color = glm::vec4(0.2F)}};
    const auto texels = texels_at(32, 32, {actor}, samples);
    ASSERT_EQ(texels.size(), 6U) << "the first and the last coincide";
    for (int peel = 0; const auto& [order, texel] : texels) {
      EXPECT_NEAR(ahead.near_m / depth_of(texel), 2 + 0.25 * std::max(peel++ - 1, 0), 1e-5);
      EXPECT_EQ(image::channel(texel.color, 3), 51U);
    }
  }
}

TEST(Painter, SplitsAPixelAtASilhouetteWithinTheSource) {
  // The near plate's right edge runs down the middle of pixel column 32.
  const auto texels = texels_at(32, 32,
                                {actor_of(model::ShapeKind::plate, {}, {-0.5 + 1 / 64.0, 0, 0}),
                                 actor_of(model::ShapeKind::plate, {}, {0, 0, -2})},
                                4);
  ASSERT_EQ(texels.size(), 2U);
  const layer::Texel front = texels.begin()->second;
  const layer::Texel back = texels.rbegin()->second;
  EXPECT_EQ(std::popcount(samples_of(front)), 2);
  EXPECT_EQ(samples_of(front) ^ samples_of(back), 15U);
  EXPECT_NEAR(ahead.near_m / depth_of(front), 2, 1e-5);
  EXPECT_NEAR(ahead.near_m / depth_of(back), 4, 1e-5);
}

}  // namespace
}  // namespace frusta::render
