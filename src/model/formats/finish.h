#pragma once

#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include "model/formats/draft.h"

namespace frusta::model::formats {

/// Establishes all that model.h promises: mends what is sloppy but clear in meaning, drops what is never drawn, and
/// throws InputError for the rest.
void finish(Draft& draft);

/// The part of finish() that concerns a primitive alone. Leaves it without indices if it has nothing to draw.
void finish_primitive(Primitive& primitive);

/// The same transform, less any shear.
Transform transform_of(const glm::dmat4& matrix);

constexpr std::size_t corner_count(Topology topology) { return static_cast<std::size_t>(topology) + 1; }

/// Pointers to the material's five optional textures.
auto textures_of(auto& material) {
  return std::array{&material.base_color_texture, &material.metallic_roughness_texture, &material.normal_texture,
                    &material.occlusion_texture, &material.emissive_texture};
}

/// Each of `values` consists of Numbers and nothing else.
template <class Number, class Value>
void check_finite(std::span<const Value> values, std::string_view what) {
  const std::span numbers(reinterpret_cast<const Number*>(values.data()), values.size_bytes() / sizeof(Number));
  int faults = 0;  // Without an early exit, the loop is vectorized.
  for (const Number number : numbers) faults |= static_cast<int>(!std::isfinite(number));
  if (faults != 0) throw core::InputError("NaN or infinity in the {}", what);
}

template <class Number = float, class Value>
void check_finite(const std::vector<Value>& values, std::string_view what) {
  check_finite<Number>(std::span(values), what);
}

}  // namespace frusta::model::formats
