#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.h"

namespace frusta::core {

static_assert(std::endian::native == std::endian::little, "Values travel in the host's byte order");

/// An allocator whose vectors do not zero what resize() adds.
template <class T>
struct Uninitialized : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = Uninitialized<U>;
  };
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector for bulk data that is about to be overwritten.
template <class T>
using Buffer = std::vector<T, Uninitialized<T>>;

using Bytes = Buffer<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

inline ByteSpan as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline void append_bytes(Bytes& out, const void* data, std::size_t size) {
  if (size == 0) return;
  out.resize(out.size() + size);
  std::memcpy(out.data() + out.size() - size, data, size);
}

template <Plain T>
void append(Bytes& out, const T& value) {
  append_bytes(out, &value, sizeof value);
}

/// Appends a count, then the elements of a string, vector or span.
template <class List>
  requires Plain<typename List::value_type>
void append_list(Bytes& out, const List& list) {
  append(out, std::uint64_t{list.size()});
  append_bytes(out, list.data(), list.size() * sizeof(typename List::value_type));
}

/// Reads what the append functions wrote. Throws Error instead of reading past the end.
class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : rest_(bytes) {}

  ByteSpan rest() const { return rest_; }

  ByteSpan take(std::size_t count, std::size_t element_size = 1) {
    if (count > rest_.size() / element_size) throw Error("a message ends too early");
    const ByteSpan taken = rest_.first(count * element_size);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  template <Plain T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <class List>
  List read_list() {
    const auto count = read<std::uint64_t>();
    const ByteSpan bytes = take(count, sizeof(typename List::value_type));
    List list;
    list.resize(count);
    if (count != 0) std::memcpy(list.data(), bytes.data(), bytes.size());
    return list;
  }

 private:
  ByteSpan rest_;
};

}  // namespace frusta::core
