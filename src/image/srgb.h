#pragma once

#include <array>
#include <cmath>

namespace frusta::image {

/// The transfer functions of IEC 61966-2-1, from 0 to 1.
inline float linear_from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

inline float srgb_from_linear(float value) {
  return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

/// linear_from_srgb() of every 8-bit value.
inline std::array<float, 256> linear_from_srgb_bytes() {
  std::array<float, 256> linear;
  for (int value = 0; value < 256; ++value) linear[value] = linear_from_srgb(static_cast<float>(value) / 255);
  return linear;
}

}  // namespace frusta::image
