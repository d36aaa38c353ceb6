// The matrix of ITU-R BT.709. libyuv cannot do this: from RGB it has only the matrix of BT.601.
// The loops are plain; Highway compiles them for each instruction set, and the compiler vectorizes them.

#include "video/yuv.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "video/yuv.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace frusta::video::HWY_NAMESPACE {
namespace {

constexpr float red_weight = 0.2126F;
constexpr float blue_weight = 0.0722F;
constexpr float green_weight = 1 - red_weight - blue_weight;

/// Luma and the unscaled color differences, from 0 to `white`.
struct Components {
  float luma;
  float blue_minus_luma;
  float red_minus_luma;
};
constexpr float white = 255 * 255;

HWY_INLINE Components components(image::Rgba color) {
  const auto value = [color](int index) { return static_cast<float>(static_cast<int>(image::channel(color, index))); };
  const float luma = red_weight * value(0) + green_weight * value(1) + blue_weight * value(2);
  return {luma * value(3), (value(2) - luma) * value(3), (value(0) - luma) * value(3)};
}

HWY_INLINE std::uint8_t quantize(float value, float scale, float zero) {
  return static_cast<std::uint8_t>(static_cast<int>(value * scale + (zero + 0.5F)));
}

/// Converts `count` blocks of 2x2 pixels.
void convert_blocks(const image::Rgba* HWY_RESTRICT top, const image::Rgba* HWY_RESTRICT bottom, std::size_t count,
                    std::uint8_t* HWY_RESTRICT y_top, std::uint8_t* HWY_RESTRICT y_bottom, std::uint8_t* HWY_RESTRICT u,
                    std::uint8_t* HWY_RESTRICT v) {
  constexpr float y_scale = 219 / white;
  constexpr float u_scale = 112 / (1 - blue_weight) / (4 * white);
  constexpr float v_scale = 112 / (1 - red_weight) / (4 * white);
  for (std::size_t i = 0; i < count; ++i) {
    const Components a = components(top[2 * i]);
    const Components b = components(top[2 * i + 1]);
    const Components c = components(bottom[2 * i]);
    const Components d = components(bottom[2 * i + 1]);
    y_top[2 * i] = quantize(a.luma, y_scale, 16);
    y_top[2 * i + 1] = quantize(b.luma, y_scale, 16);
    y_bottom[2 * i] = quantize(c.luma, y_scale, 16);
    y_bottom[2 * i + 1] = quantize(d.luma, y_scale, 16);
    u[i] = quantize(a.blue_minus_luma + b.blue_minus_luma + c.blue_minus_luma + d.blue_minus_luma, u_scale, 128);
    v[i] = quantize(a.red_minus_luma + b.red_minus_luma + c.red_minus_luma + d.red_minus_luma, v_scale, 128);
  }
}

}  // namespace

void convert(const image::Picture<image::Rgba>& picture, const YuvPlanes& planes) {
  for (int y = 0; y < picture.height; y += 2) {
    const auto convert_from = [&](int block, const image::Rgba* top, const image::Rgba* bottom, int count) {
      convert_blocks(top, bottom, count, planes.y.row(y) + 2 * block, planes.y.row(y + 1) + 2 * block,
                     planes.u.row(y / 2) + block, planes.v.row(y / 2) + block);
    };
    const std::span top = picture.row(y);
    const std::span bottom = picture.row(std::min(y + 1, picture.height - 1));
    convert_from(0, top.data(), bottom.data(), picture.width / 2);
    if (picture.width % 2 != 0) {
      const std::array edge{top.back(), top.back(), bottom.back(), bottom.back()};
      convert_from(picture.width / 2, &edge[0], &edge[2], 1);
    }
  }
}

}  // namespace frusta::video::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::video {

HWY_EXPORT(convert);

void convert_to_yuv(const image::Picture<image::Rgba>& picture, const YuvPlanes& planes) {
  HWY_DYNAMIC_DISPATCH(convert)(picture, planes);
}

}  // namespace frusta::video
#endif
