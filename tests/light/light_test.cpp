#include <gtest/gtest.h>

#include <numbers>

#include "image/srgb.h"
#include "light/backdrop.h"
#include "light/environment.h"
#include "light/ggx.h"
#include "light/shared.h"

namespace frusta::light {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

template <class Radiance>
Panorama painted(Radiance radiance) {
  Panorama panorama(64, 32);
  for_each_direction(64, 32, [&](int x, int y, glm::vec3 to, float) { panorama.at(x, y) = glm::vec3(radiance(to)); });
  return panorama;
}

TEST(Ggx, ReflectanceIsTheIntegralOfTheBrdf) {
  for (const float roughness : {0.5F, 1.0F}) {
    for (const float cosine : {0.3F, 0.9F}) {
      const glm::vec3 view(std::sqrt(1 - cosine * cosine), cosine, 0);
      const double alpha2 = std::pow(roughness, 4);
      const auto lambda = [&](double c) { return (std::sqrt(1 + alpha2 * (1 / (c * c) - 1)) - 1) / 2; };
      double integral = 0;
      for_each_direction(256, 128, [&](int, int, glm::vec3 light, float solid) {
        if (light.y <= 0) return;
        const double c = glm::normalize(light + view).y;
        const double density = alpha2 / (pi * std::pow(c * c * (alpha2 - 1) + 1, 2));
        integral += density / (1 + lambda(light.y) + lambda(cosine)) / (4 * cosine) * solid;
      });
      EXPECT_NEAR(reflectance(cosine, roughness).x, integral, 0.01);
    }
  }
}

TEST(Ggx, TheFitFollowsTheIntegral) {
  const ReflectanceFit fit = fit_reflectance();
  for (int r = 1; r <= 10; ++r) {
    for (int c = 3; c <= 10; ++c) {
      const glm::vec2 exact = reflectance(c / 10.0F, r / 10.0F);
      EXPECT_NEAR(glm::dot(powers_of(1 - c / 10.0F), fit.mirror * powers_of(r / 10.0F)), exact.x, 0.04)
          << r << ' ' << c;
      EXPECT_NEAR(glm::dot(powers_of(1 - c / 10.0F), fit.grazing * powers_of(r / 10.0F)), exact.y, 0.015)
          << r << ' ' << c;
    }
  }
}

TEST(Environment, DiffuseLightIsTheCosineWeightedMean) {
  const auto radiance = [](glm::vec3 d) { return 2 + d.x - 0.5F * d.z + d.x * d.y + d.y * d.y - 0.7F * d.z * d.z; };
  const auto f = Environment(painted(radiance)).diffuse();
  for (const glm::vec3 n : {glm::vec3(0, 1, 0), glm::vec3(0.6, -0.8, 0), glm::vec3(-0.48, 0.6, 0.64)}) {
    float exact = 0;
    for_each_direction(128, 64, [&](int, int, glm::vec3 d, float solid) {
      exact += radiance(d) * std::max(glm::dot(d, n), 0.0F) * solid / pi;
    });
    const glm::vec3 fitted = f[0] + f[1] * n.x + f[2] * n.y + f[3] * n.z + f[4] * n.x * n.y + f[5] * n.y * n.z +
                             f[6] * n.z * n.x + f[7] * n.y * n.y + f[8] * (n.x * n.x - n.z * n.z);
    EXPECT_NEAR(fitted.g, exact, 0.01);
  }
}

TEST(Environment, AMirrorShowsItAndRoughnessBlursIt) {
  const Environment environment(painted([](glm::vec3 d) { return 1 + d.x; }));
  // The middle of the map's right edge is +X.
  EXPECT_NEAR(environment.glossy(0, 9).at(8, 4).r, 2, 0.01);
  EXPECT_NEAR(environment.glossy(0, 9).at(0, 4).r, 0, 0.01);
  EXPECT_NEAR(environment.glossy(1, 9).at(8, 4).r, 1 + 2 / 3.0, 0.04);
}

TEST(Octahedral, ComesBack) {
  for_each_direction(16, 8, [](int, int, glm::vec3 d, float) {
    EXPECT_LT(glm::distance(direction_from_octahedral(Shared().octahedral_from_direction(d)), d), 1e-5);
  });
}

TEST(Tonemap, KeepsBaseColorsAndNeverClips) {
  EXPECT_LT(glm::distance(Shared().tonemap_neutral({0.54, 0.24, 0.14}), {0.5, 0.2, 0.1}), 1e-6);
  const glm::vec3 bright = Shared().tonemap_neutral({100, 1, 0});
  EXPECT_TRUE(bright.r > 0.99 && bright.r <= 1 && bright.b > 0.9);
}

TEST(Backdrop, ShowsThePanoramaInEachPixelsDirection) {
  const Settings settings{.tonemap = Tonemap::none};
  const Panorama sky = panorama_of(settings);
  const Backdrop backdrop(settings);
  for (const auto [column, row] : {std::array{3, 100}, {300, 60}, {511, 131}, {400, 250}}) {
    geometry::View view{.tangents = geometry::tangents_of(30, {201, 201}), .size = {201, 201}};
    for_each_direction(sky.width, sky.height, [&, column = column, row = row](int x, int y, glm::vec3 d, float) {
      if (x == column && y == row) view.orientation = geometry::looking_at(view.position, d);
    });
    image::Picture<image::Rgba> whole(201, 201);
    backdrop.paint(view, {0, 0, 201, 201}, whole);
    EXPECT_NEAR(image::channel(whole.at(100, 100), 0), 255 * image::srgb_from_linear(sky.at(column, row).r), 1.5);

    image::Picture<image::Rgba> pieced(201, 201);
    for (const geometry::Rect& piece : geometry::cut({0, 0, 201, 201}, 45)) backdrop.paint(view, piece, pieced);
    EXPECT_TRUE(pieced == whole);
  }
}

}  // namespace
}  // namespace frusta::light
