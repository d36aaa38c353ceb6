#include "model/formats/gltf/accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

namespace frusta::model::formats::gltf {
namespace {

/// Calls visit() with a zero of the C++ type.
auto with_type(ComponentType type, const auto& visit) {
  switch (type) {
    case ComponentType::i8:
      return visit(std::int8_t{});
    case ComponentType::u8:
      return visit(std::uint8_t{});
    case ComponentType::i16:
      return visit(std::int16_t{});
    case ComponentType::u16:
      return visit(std::uint16_t{});
    case ComponentType::i32:
      return visit(std::int32_t{});
    case ComponentType::u32:
      return visit(std::uint32_t{});
    default:
      return visit(float{});
  }
}

ComponentType component_type(const Json& code) {
  const std::uint64_t value = code.whole();
  if (value < std::uint64_t(ComponentType::i8) || value > std::uint64_t(ComponentType::f32)) {
    code.fail("{} is no component type", value);
  }
  return static_cast<ComponentType>(value);
}

std::size_t component_count(const Json& type) {
  const std::string_view name = type.text();
  if (name == "SCALAR") return 1;
  if (name == "VEC2") return 2;
  if (name == "VEC3") return 3;
  if (name == "VEC4") return 4;
  if (name == "MAT4") return 16;
  type.fail("{} has no use here", name);
}

/// By the members "bufferView" and "byteOffset".
Elements locate(const Json& holder, ComponentType type, std::size_t components, std::size_t count, Storage& storage) {
  const core::ByteSpan view = storage.view(holder["bufferView"]);
  const std::size_t size = components * with_type(type, [](auto zero) { return sizeof zero; });
  const std::size_t given_stride = holder["bufferView"].follow("bufferViews")["byteStride"].whole(0);
  const std::size_t stride = given_stride == 0 ? size : given_stride;
  if (stride < size) holder.fail("its elements of {} bytes are only {} apart", size, stride);
  if (count == 0) return {.type = type};

  const std::size_t offset = holder["byteOffset"].whole(0);
  if (offset + size > view.size() || count - 1 > (view.size() - offset - size) / stride) {
    holder.fail("its {} elements reach past the {} bytes of its buffer view", count, view.size());
  }
  return {view.data() + offset, stride, type};
}

template <class In, class Out>
void convert_typed(const Elements& in, Range range, std::size_t components, bool normalized, Out* out,
                   std::size_t out_stride) {
  const std::uint8_t* bytes = in.data + range.first * in.stride;
  if (std::is_same_v<In, Out> && out_stride == components && in.stride == components * sizeof(In)) {
    std::memcpy(out, bytes, range.count * in.stride);
    return;
  }
  for (std::size_t i = 0; i < range.count; ++i, bytes += in.stride, out += out_stride) {
    for (std::size_t k = 0; k < components; ++k) {
      In value;
      std::memcpy(&value, bytes + k * sizeof value, sizeof value);
      out[k] = static_cast<Out>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number.
      if constexpr (std::is_integral_v<In> && std::is_same_v<Out, float>) {
        if (normalized) out[k] = std::max(out[k] / static_cast<float>(std::numeric_limits<In>::max()), -1.0F);
      }
    }
  }
}

template <class Out>
void convert_elements(const Elements& in, Range range, std::size_t components, bool normalized, Out* out,
                      std::size_t out_stride) {
  if (range.count == 0) return;
  if (in.data == nullptr) {
    for (std::size_t i = 0; i < range.count; ++i) std::fill_n(out + i * out_stride, components, Out{});
    return;
  }
  with_type(in.type, [&]<class In>(In) { convert_typed<In>(in, range, components, normalized, out, out_stride); });
}

template <class Out>
void convert_accessor(const Accessor& accessor, Range range, Out* out, std::size_t out_stride) {
  convert_elements(accessor.elements, range, accessor.components, accessor.normalized, out, out_stride);
  for (std::size_t i = 0; i < accessor.sparse_indices.size(); ++i) {
    const std::size_t place = accessor.sparse_indices[i] - range.first;  // Wraps round below the range.
    if (place >= range.count) continue;
    convert_elements(accessor.sparse_values, {i, 1}, accessor.components, accessor.normalized, out + place * out_stride,
                     out_stride);
  }
}

void open_sparse(const Json& sparse, Accessor& accessor, Storage& storage) {
  const std::size_t count = sparse["count"].whole();
  const ComponentType index_type = component_type(sparse["indices"]["componentType"]);
  if (index_type == ComponentType::f32) sparse["indices"].fail("must be whole numbers");
  const Elements indices = locate(sparse["indices"], index_type, 1, count, storage);
  accessor.sparse_values = locate(sparse["values"], accessor.elements.type, accessor.components, count, storage);
  accessor.sparse_indices.resize(count);
  convert_elements(indices, {0, count}, 1, false, accessor.sparse_indices.data(), 1);
  for (const std::uint32_t index : accessor.sparse_indices) {
    if (index >= accessor.count) sparse.fail("index {} is past the {} elements", index, accessor.count);
  }
}

}  // namespace

Accessor open_accessor(const Json& reference, Storage& storage) {
  const Json json = reference.follow("accessors");
  Accessor accessor{.json = json,
                    .count = json["count"].whole(),
                    .components = component_count(json["type"]),
                    .normalized = json["normalized"].flag(),
                    .elements = {.type = component_type(json["componentType"])}};
  if (json["bufferView"].is_index()) {
    accessor.elements = locate(json, accessor.elements.type, accessor.components, accessor.count, storage);
  }
  if (json["sparse"]["count"].whole(0) != 0) open_sparse(json["sparse"], accessor, storage);
  return accessor;
}

void spend_on(const Accessor& accessor, Range range, std::size_t value_bytes, Draft& draft) {
  if (range.first + range.count > accessor.count) {
    accessor.json.fail("has {} elements where {} are needed", accessor.count, range.first + range.count);
  }
  if (accessor.elements.data == nullptr) draft.expanded_bytes.spend(range.count, value_bytes);
  draft.geometry_bytes.spend(range.count, value_bytes);
}

void convert(const Accessor& accessor, Range range, float* out, std::size_t out_stride) {
  convert_accessor(accessor, range, out, out_stride);
}

std::vector<float> read_numbers(const Accessor& accessor, Draft& draft) {
  const Range all{0, accessor.count};
  spend_on(accessor, all, accessor.components * sizeof(float), draft);
  std::vector<float> numbers(accessor.count * accessor.components);
  convert(accessor, all, numbers.data(), accessor.components);
  return numbers;
}

std::vector<std::uint32_t> read_indices(const Accessor& accessor, Draft& draft) {
  if (accessor.components != 1 || accessor.elements.type == ComponentType::f32) {
    accessor.json.fail("indices must be single whole numbers");
  }
  const Range all{0, accessor.count};
  spend_on(accessor, all, sizeof(std::uint32_t), draft);
  std::vector<std::uint32_t> indices(accessor.count);
  convert_accessor(accessor, all, indices.data(), 1);
  return indices;
}

}  // namespace frusta::model::formats::gltf
