// Shapes are signed distances in metres, negative inside, laid over one another with soft edges.

#include "model/shapes/figure/paint.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "model/shapes/figure/atlas.h"

namespace frusta::model::figure {
namespace {

constexpr Color white = color_of(0xf5f3ee);
constexpr Color ink = color_of(0x1c1618);

/// The color of one texel, as it is painted.
struct Brush {
  Color color;
  /// The width of a sharp edge: about a texel.
  float edge;

  void fill(float distance, const Color& with) { blur(distance, edge, with); }
  void blur(float distance, float width, const Color& with) {
    if (distance < width / 2) color = glm::mix(color, with, std::min(0.5F - distance / width, 1.0F));
  }
  /// Darkens the inside, which stands in for folds and the shadows of hems.
  void shade(float distance, float width, float factor) { blur(distance, width, color * factor); }
};

float ellipse(const glm::vec2& from_centre, const glm::vec2& radius) {
  return (glm::length(from_centre / radius) - 1) * std::min(radius.x, radius.y);
}

float band(float from_centre, float half_width) { return std::abs(from_centre) - half_width; }

/// From the nearest multiple of `period`.
float repeated(float position, float period) { return position - period * std::floor(position / period + 0.5F); }

Color hair_color(const Hair& hair, float angle) {
  return hair.color * (0.93F + 0.5F * std::abs(repeated(angle, 0.22F)) + 0.3F * std::abs(repeated(angle, 0.37F)));
}

void paint_eye(Brush& brush, const Looks& looks, const glm::vec2& from_eye) {
  const glm::vec2 radius(0.016F, 0.0115F);
  const float opening = ellipse(from_eye, radius);
  const float from_pupil = glm::length(from_eye - glm::vec2(-0.0012F, 0.0012F));
  brush.fill(ellipse(from_eye - glm::vec2(0.001F, 0.0025F), radius + glm::vec2(0.001F, 0)), ink);
  brush.fill(opening, white);
  brush.fill(std::max(opening, from_pupil - 0.0115F), looks.face.eyes);
  brush.fill(from_pupil - 0.0055F, ink);
  brush.fill(glm::length(from_eye - glm::vec2(0.002F, 0.005F)) - 0.0022F, white);

  const float arch = 0.027F - 14 * from_eye.x * from_eye.x;
  brush.fill(ellipse({from_eye.x - 0.001F, from_eye.y - arch}, {0.022F, 0.0036F}), looks.hair.color * 0.75F);
  if (looks.face.glasses) {
    const float lens = ellipse(from_eye, {0.029F, 0.023F});
    brush.fill(std::min(band(lens, 0.0018F), std::max(-lens, band(from_eye.y - 0.006F, 0.002F))), ink);
  }
}

Color head_color(const Looks& looks, float angle, float y) {
  const glm::vec2 at(0.1F * angle, y);
  const Face& face = looks.face;
  Brush brush{face.skin, 0.0025F};
  brush.blur(glm::distance(at, {0.056F, 1.578F}) + 0.002F, 0.05F, face.skin * Color(1, 0.78F, 0.78F));

  const glm::vec2 from_mouth(at.x, y - 1.546F - 9 * at.x * at.x);
  if (face.beard) {
    const float line_y = 1.568F + 0.06F * glm::smoothstep(0.07F, 0.16F, at.x);
    const float bare = ellipse(from_mouth + glm::vec2(0, 0.002F), {0.031F, 0.011F});
    brush.blur(std::max({y - line_y, at.x - 0.15F, -bare}), 0.006F, glm::mix(face.skin, looks.hair.color, 0.85F));
  }
  brush.fill(ellipse(from_mouth + glm::vec2(0, 0.001F), {0.025F, 0.006F}), face.lips);
  brush.fill(ellipse(from_mouth, {0.029F, 0.0014F}), face.lips * 0.45F);
  if (angle < 1.6F && std::abs(y - 1.622F) < 0.04F) paint_eye(brush, looks, at - glm::vec2(0.04F, 1.622F));

  const float in_hair = looks.hair.depth(angle, y);
  brush.shade(-in_hair - 0.003F, 0.012F, 0.85F);
  brush.fill(-in_hair, hair_color(looks.hair, angle));
  return brush.color;
}

/// What the body and the sleeves have in common. `around` is the distance from the front.
Brush cloth(const Clothes& clothes, float around, float y) {
  Brush brush{clothes.shirt, 0.006F};
  if (clothes.pattern == Pattern::stripes) brush.fill(band(repeated(y, 0.07F), 0.013F), clothes.accent);
  if (clothes.pattern == Pattern::band) brush.fill(band(y - 1.28F, 0.035F), clothes.accent);
  if (clothes.pattern == Pattern::checks) {
    brush.shade(band(repeated(y, 0.08F), 0.018F), brush.edge, 0.72F);
    brush.shade(band(repeated(around, 0.08F), 0.018F), brush.edge, 0.72F);
  }
  return brush;
}

Color torso_color(const Looks& looks, float angle, float y) {
  const Clothes& clothes = looks.clothes;
  const float around = 0.15F * angle;
  Brush brush = cloth(clothes, around, y);
  if (clothes.pattern == Pattern::emblem) {
    const float from_centre = glm::distance(glm::vec2(around, y), {0, 1.28F});
    brush.fill(std::max(from_centre - 0.062F, std::min(1.285F - y, band(repeated(y, 0.026F), 0.007F))), clothes.accent);
  }
  brush.shade(y - clothes.shirt_y - 0.028F, brush.edge, 0.86F);
  if (clothes.pattern == Pattern::jacket) {
    const float opening = around - 0.035F - 0.035F * glm::smoothstep(1.2F, 1.45F, y);
    brush.shade(opening - 0.018F, brush.edge, 0.75F);
    brush.shade(ellipse({around - 0.135F, y - 1.04F}, {0.04F, 0.005F}), brush.edge, 0.6F);
    brush.fill(opening, clothes.accent);
  }
  brush.shade(ellipse({angle - 1.57F, y - 1.27F}, {0.3F, 0.1F}), 0.15F, 0.75F);

  const float neckline_y = 1.46F - 0.03F * (1 - glm::smoothstep(0.0F, 1.6F, angle));
  brush.shade(neckline_y - 0.012F - y, 0.01F, 0.78F);
  brush.blur(neckline_y - y, 0.009F, looks.face.skin * (1 - 0.16F * glm::smoothstep(1.44F, 1.5F, y)));
  brush.fill(y - clothes.shirt_y, clothes.trousers);
  return brush.color;
}

Color arm_color(const Looks& looks, float angle, float y) {
  const Clothes& clothes = looks.clothes;
  Brush brush = cloth(clothes, 0.05F * angle, y);
  if (clothes.pattern == Pattern::raglan) brush.color = clothes.accent;
  brush.shade(y - clothes.sleeves_y - 0.025F, brush.edge, 0.84F);
  brush.fill(y - clothes.sleeves_y, looks.face.skin);
  brush.shade(band(y - clothes.sleeves_y, 0.006F), 0.02F, 0.8F);
  return brush.color;
}

Color leg_color(const Looks& looks, float angle, float y) {
  const Clothes& clothes = looks.clothes;
  Brush brush{clothes.trousers, 0.006F};
  brush.shade(band(0.06F * (angle - 1.57F), 0.002F), brush.edge, 0.82F);
  brush.shade(y - clothes.trousers_y - 0.03F, brush.edge, 0.85F);
  brush.fill(y - clothes.trousers_y, looks.face.skin);
  brush.fill(y - std::min(clothes.trousers_y, 0.14F), white);
  brush.shade(band(y - clothes.trousers_y, 0.006F), 0.02F, 0.8F);
  return brush.color;
}

Color shoe_color(const Looks& looks, float angle, float y) {
  Brush brush{looks.clothes.shoes, 0.002F};
  const float laces = std::max({0.04F * (angle - 0.5F), band(y - 0.078F, 0.018F), band(repeated(y, 0.011F), 0.0022F)});
  brush.fill(laces, white);
  brush.shade(y - 0.025F, brush.edge, 0.7F);
  brush.fill(y - 0.021F, white);
  brush.shade(y - 0.004F, brush.edge, 0.55F);
  return brush.color;
}

}  // namespace

image::Picture<image::Rgba> paint(const Looks& looks) {
  image::Picture<image::Rgba> picture(atlas_side, atlas_side);
  const auto fill = [&](const Chart& chart, auto color_at) {
    for (int row = 0; row < chart.size.y; ++row) {
      for (int column = 0; column < chart.size.x; ++column) {
        const glm::vec2 place = chart.place_at({column, row});
        const glm::uvec3 bytes(glm::min(color_at(looks, place.x, place.y), 1.0F) * 255.0F + 0.5F);
        picture.at(chart.corner.x + column, chart.corner.y + row) = image::rgba(bytes.r, bytes.g, bytes.b);
      }
    }
  };
  fill(charts::head, head_color);
  fill(charts::torso, torso_color);
  fill(charts::arm, arm_color);
  fill(charts::leg, leg_color);
  fill(charts::shoe, shoe_color);
  fill(charts::skin, [](const Looks& of, float, float) { return of.face.skin * Color(1, 0.96F, 0.95F); });
  fill(charts::hair, [](const Looks& of, float angle, float) { return hair_color(of.hair, angle); });
  return picture;
}

}  // namespace frusta::model::figure
