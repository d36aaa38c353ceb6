#include "model/vertices.h"

#include <limits>
#include <ranges>
#include <utility>

namespace frusta::model {

void select_vertices(Primitive& primitive, std::span<const std::uint32_t> vertices) {
  for_each_attribute(primitive, [&]<class Value>(std::vector<Value>& list) {
    if (list.empty()) return;
    std::vector<Value> selected;
    selected.reserve(vertices.size());
    for (const std::uint32_t vertex : vertices) selected.push_back(list[vertex]);
    list = std::move(selected);
  });
}

void order_vertices_by_use(Primitive& primitive) {
  constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> new_from_old(primitive.positions.size(), unused);
  std::vector<std::uint32_t> old_from_new;
  old_from_new.reserve(new_from_old.size());
  const auto renumber = [&](std::vector<std::uint32_t>& indices) {
    for (std::uint32_t& index : indices) {
      if (new_from_old[index] == unused) {
        new_from_old[index] = old_from_new.size();
        old_from_new.push_back(index);
      }
      index = new_from_old[index];
    }
  };
  for (Level& level : std::views::reverse(primitive.levels)) {
    renumber(level.indices);
    level.vertex_count = old_from_new.size();
  }
  renumber(primitive.indices);
  select_vertices(primitive, old_from_new);
}

}  // namespace frusta::model
