#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/bytes.h"
#include "model/formats/draft.h"
#include "model/formats/gltf/json.h"
#include "model/formats/gltf/storage.h"

namespace frusta::model::formats::gltf {

/// With glTF's codes.
enum class ComponentType : std::uint16_t { i8 = 5120, u8, i16, u16, i32, u32, f32 };

/// Elements at even distances in memory.
struct Elements {
  /// Null stands for zeros.
  const std::uint8_t* data = nullptr;
  std::size_t stride = 0;
  ComponentType type = ComponentType::f32;
};

/// A list of elements that is known to lie within its buffers.
struct Accessor {
  /// For messages.
  Json json;
  std::size_t count = 0;
  std::size_t components = 0;
  bool normalized = false;
  Elements elements;
  /// Which elements are replaced, and by what.
  std::vector<std::uint32_t> sparse_indices;
  Elements sparse_values;
};

/// The accessor whose index `reference` holds.
Accessor open_accessor(const Json& reference, Storage& storage);

/// Some of an accessor's elements.
struct Range {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Counts `range.count` values against the draft's limits.
void spend_on(const Accessor& accessor, Range range, std::size_t value_bytes, Draft& draft);

/// Writes an element every `out_stride` floats, and leaves the floats between them alone.
void convert(const Accessor& accessor, Range range, float* out, std::size_t out_stride);

/// Value consists of floats. Elements may have as few as `min_components`; the others then come from `fill`.
template <class Value, std::size_t Width = sizeof(Value) / sizeof(float)>
std::vector<Value> read(const Accessor& accessor, Range range, Draft& draft, std::size_t min_components = Width,
                        Value fill = Value(0)) {
  if (accessor.components < min_components || accessor.components > Width) {
    accessor.json["type"].fail("has {} components where {} are needed", accessor.components, Width);
  }
  spend_on(accessor, range, sizeof(Value), draft);
  std::vector<Value> values(range.count, fill);
  convert(accessor, range, reinterpret_cast<float*>(values.data()), Width);
  return values;
}

/// Every component of every element.
std::vector<float> read_numbers(const Accessor& accessor, Draft& draft);

std::vector<std::uint32_t> read_indices(const Accessor& accessor, Draft& draft);

}  // namespace frusta::model::formats::gltf
