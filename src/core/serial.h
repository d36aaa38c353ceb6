#pragma once

#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "core/bytes.h"

namespace frusta::core {

// Values as bytes, for processes of one build. A struct that is not plain lists its members:
//
//     static auto members(auto& self) { return std::tie(self.name, self.size); }

template <class T>
concept HasMembers = requires(T value) { T::members(value); };

template <class T>
concept List = requires(T list) { list.resize(0); };

template <class T>
concept Variant = requires(T value) { value.valueless_by_exception(); };

template <class T>
void serialize(Bytes& out, const T& value) {
  if constexpr (HasMembers<T>) {
    std::apply([&](const auto&... members) { (serialize(out, members), ...); }, T::members(value));
  } else if constexpr (Variant<T>) {
    append(out, static_cast<std::uint32_t>(value.index()));
    std::visit([&](const auto& alternative) { serialize(out, alternative); }, value);
  } else if constexpr (!List<T>) {
    append(out, value);
  } else if constexpr (Plain<typename T::value_type>) {
    append_list(out, value);
  } else {
    append(out, std::uint64_t{value.size()});
    for (const auto& element : value) serialize(out, element);
  }
}

template <class T>
void deserialize(ByteReader& in, T& value) {
  if constexpr (HasMembers<T>) {
    std::apply([&](auto&... members) { (deserialize(in, members), ...); }, T::members(value));
  } else if constexpr (Variant<T>) {
    const auto index = in.read<std::uint32_t>();
    if (index >= std::variant_size_v<T>) throw Error("a message is of an unknown kind");
    [&]<std::size_t... all>(std::index_sequence<all...>) {
      ((index == all ? deserialize(in, value.template emplace<all>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (!List<T>) {
    value = in.read<T>();
  } else if constexpr (Plain<typename T::value_type>) {
    value = in.read_list<T>();
  } else {
    value.clear();
    for (auto left = in.read<std::uint64_t>(); left != 0; --left) deserialize(in, value.emplace_back());
  }
}

}  // namespace frusta::core
