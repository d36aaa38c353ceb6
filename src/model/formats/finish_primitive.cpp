#include <glm/geometric.hpp>

#include <algorithm>
#include <limits>

#include "model/formats/finish.h"
#include "model/formats/weld.h"
#include "model/vertices.h"

namespace frusta::model::formats {
namespace {

/// What messages call one of the primitive's attributes.
template <class Value>
std::string_view name_of(const std::vector<Value>& list, const Primitive& primitive) {
  if constexpr (std::is_same_v<Value, glm::vec2>) return "texture coordinates";
  if constexpr (std::is_same_v<Value, Influence>) return "joint weights";
  const void* address = &list;
  if (address == &primitive.positions) return "positions";
  if (address == &primitive.normals) return "normals";
  if (address == &primitive.tangents) return "tangents";
  return address == &primitive.colors ? "colors" : "morph targets";
}

/// They would count toward the model's bounds.
void drop_unused_vertices(Primitive& primitive) {
  const std::size_t count = primitive.positions.size();
  std::vector<std::uint8_t> used(count);
  for (const std::uint32_t index : primitive.indices) used[index] = 1;
  if (std::ranges::find(used, 0) == used.end()) return;

  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> new_index(count);
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    new_index[vertex] = kept.size();
    if (used[vertex] != 0) kept.push_back(vertex);
  }
  for (std::uint32_t& index : primitive.indices) index = new_index[index];
  select_vertices(primitive, kept);
}

/// Returns false, and changes nothing, if the vector has no direction.
bool normalize(glm::vec3& vector) {
  const float square = glm::dot(vector, vector);
  if (square < std::numeric_limits<float>::min() || square > std::numeric_limits<float>::max()) return false;
  vector *= 1 / std::sqrt(square);
  return true;
}

/// For each vertex, the sum of its triangles' normals, weighted by area.
std::vector<glm::vec3> surface_normals(const Primitive& primitive) {
  std::vector<glm::vec3> sums(primitive.positions.size(), glm::vec3(0));
  if (primitive.topology != Topology::triangles) return sums;
  for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
    const auto corner = [&](int k) { return primitive.positions[primitive.indices[i + k]]; };
    const glm::vec3 normal = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    for (int k = 0; k < 3; ++k) sums[primitive.indices[i + k]] += normal;
  }
  return sums;
}

void mend_normals(Primitive& primitive) {
  std::vector<std::uint32_t> without_direction;
  for (std::uint32_t vertex = 0; vertex < primitive.normals.size(); ++vertex) {
    if (!normalize(primitive.normals[vertex])) without_direction.push_back(vertex);
  }
  if (without_direction.size() == primitive.normals.size()) {
    primitive.normals.clear();
    for (MorphTarget& target : primitive.morph_targets) target.normals.clear();
  } else if (!without_direction.empty()) {
    std::vector<glm::vec3> surface = surface_normals(primitive);
    for (const std::uint32_t vertex : without_direction) {
      primitive.normals[vertex] = normalize(surface[vertex]) ? surface[vertex] : glm::vec3(0, 1, 0);
    }
  }
}

void mend_tangents(Primitive& primitive) {
  bool usable = !primitive.normals.empty() && !primitive.tangents.empty();
  for (glm::vec4& tangent : primitive.tangents) {
    glm::vec3 direction(tangent);
    usable = normalize(direction) && usable;
    tangent = glm::vec4(direction, tangent.w < 0 ? -1 : 1);
  }
  if (usable) return;
  primitive.tangents.clear();
  for (MorphTarget& target : primitive.morph_targets) target.tangents.clear();
}

/// A joint without weight becomes joint 0, which a vertex without any weight then follows.
void mend_influences(std::vector<std::vector<Influence>>& sets) {
  if (sets.empty()) return;
  for (std::size_t vertex = 0; vertex < sets[0].size(); ++vertex) {
    double sum = 0;
    for (auto& set : sets) {
      auto& [joints, weights] = set[vertex];
      if (std::isnan(glm::dot(weights, glm::vec4(0)))) throw core::InputError("NaN or infinity in the joint weights");
      weights = glm::max(weights, 0.0F);
      joints *= glm::u16vec4(glm::greaterThan(weights, glm::vec4(0)));
      sum += glm::dot(glm::dvec4(weights), glm::dvec4(1));
    }
    if (sum == 0) {
      sets[0][vertex].weights.x = 1;
    } else {
      for (auto& set : sets) set[vertex].weights = glm::dvec4(set[vertex].weights) / sum;
    }
  }
}

void check_levels(const Primitive& primitive) {
  std::size_t finer_size = primitive.indices.size();
  for (const Level& level : primitive.levels) {
    const bool is_coarser = level.indices.size() < finer_size && level.indices.size() % 3 == 0;
    if (!is_coarser || level.vertex_count > primitive.positions.size() || std::isnan(level.error)) {
      throw core::InputError("a level of detail is corrupt");
    }
    check_indices(level.indices, level.vertex_count);
    finer_size = level.indices.size();
  }
}

}  // namespace

void finish_primitive(Primitive& primitive) {
  const std::size_t corners = corner_count(primitive.topology);
  primitive.indices.resize(primitive.indices.size() / corners * corners);
  if (primitive.indices.empty()) return;

  const std::size_t count = primitive.positions.size();
  check_limit(count, max_vertices, "vertices in a primitive");
  for_each_attribute(primitive, [&](const auto& list) {
    if (!list.empty() && list.size() != count) {
      throw core::InputError("the {} are for {} vertices, not {}", name_of(list, primitive), list.size(), count);
    }
  });
  std::erase_if(primitive.influences, [](const auto& set) { return set.empty(); });
  check_indices(primitive.indices, count);
  drop_unused_vertices(primitive);
  check_levels(primitive);
  for_each_attribute(primitive, [&]<class Value>(const std::vector<Value>& list) {
    if constexpr (!std::is_same_v<Value, Influence>) check_finite(list, name_of(list, primitive));
  });
  mend_normals(primitive);
  mend_tangents(primitive);
  mend_influences(primitive.influences);
}

}  // namespace frusta::model::formats
