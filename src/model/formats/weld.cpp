#include "model/formats/weld.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/error.h"
#include "model/vertices.h"

namespace frusta::model::formats {
namespace {

template <class Value>
auto bits_of(const Value& value) {
  return std::bit_cast<std::array<std::uint32_t, sizeof(Value) / sizeof(std::uint32_t)>>(value);
}

std::vector<std::uint32_t> hash_vertices(const Primitive& primitive) {
  std::vector<std::uint32_t> hashes(primitive.positions.size());
  for_each_attribute(primitive, [&](const auto& list) {
    for (std::size_t vertex = 0; vertex < list.size(); ++vertex) {
      std::uint64_t hash = hashes[vertex];
      for (const std::uint32_t word : bits_of(list[vertex])) hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 32);
      hashes[vertex] = static_cast<std::uint32_t>(hash);
    }
  });
  return hashes;
}

bool are_same(const Primitive& primitive, std::uint32_t a, std::uint32_t b) {
  bool same = true;
  for_each_attribute(primitive,
                     [&](const auto& list) { same = same && (list.empty() || bits_of(list[a]) == bits_of(list[b])); });
  return same;
}

}  // namespace

void check_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  if (indices.empty()) return;
  const std::uint32_t highest = std::ranges::max(indices);
  if (highest >= vertex_count) throw core::InputError("index {} is past the {} vertices", highest, vertex_count);
}

void weld(Primitive& primitive) {
  const std::vector<std::uint32_t> hashes = hash_vertices(primitive);
  const std::size_t count = hashes.size();
  constexpr std::uint32_t vacant = UINT32_MAX;
  // Open addressing. A slot holds the first vertex of its kind.
  std::vector<std::uint32_t> table(std::bit_ceil(count + count / 4 + 1), vacant);
  const std::size_t mask = table.size() - 1;

  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> new_index(count);
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    constexpr std::size_t lookahead = 16;
    __builtin_prefetch(&table[hashes[std::min(vertex + lookahead, count - 1)] & mask]);
    std::size_t slot = hashes[vertex] & mask;
    while (table[slot] != vacant &&
           (hashes[table[slot]] != hashes[vertex] || !are_same(primitive, table[slot], vertex))) {
      slot = (slot + 1) & mask;
    }
    if (table[slot] == vacant) {
      table[slot] = vertex;
      new_index[vertex] = kept.size();
      kept.push_back(vertex);
    } else {
      new_index[vertex] = new_index[table[slot]];
    }
  }

  select_vertices(primitive, kept);
  for (std::uint32_t& index : primitive.indices) index = new_index[index];
  if (primitive.indices.empty()) primitive.indices = std::move(new_index);
}

}  // namespace frusta::model::formats
