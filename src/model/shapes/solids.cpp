#include "model/shapes/solids.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace frusta::model::shapes {
namespace {

Material dielectric(std::string name, const glm::vec3& color = glm::vec3(0.7F), float roughness = 0.5F) {
  return {.name = std::move(name), .base_color = {color, 1}, .metallic = 0, .roughness = roughness};
}

/// One node, and a primitive for each material.
Model model_of(std::vector<Primitive> primitives, std::vector<Material> materials) {
  Model model{.nodes = {Node{}}, .primitives = std::move(primitives), .materials = std::move(materials)};
  for (std::uint32_t i = 0; i < model.primitives.size(); ++i) {
    model.primitives[i].material = i;
    model.nodes[0].primitives.push_back(i);
  }
  return model;
}

/// The side of a box that looks along `sign` times an axis, at `centre`.
void add_face(Primitive& primitive, int axis, float sign, const glm::vec3& centre, const glm::vec3& size) {
  const glm::mat3 unit(1);
  const glm::vec3 right = sign * unit[(axis + 1) % 3] * size / 2.0F;
  const glm::vec3 up = unit[(axis + 2) % 3] * size / 2.0F;
  const auto first = static_cast<std::uint32_t>(primitive.positions.size());
  for (const glm::vec3& corner : {-right - up, right - up, right + up, up - right}) {
    primitive.positions.push_back(centre + corner);
    primitive.normals.push_back(sign * unit[axis]);
  }
  for (const std::uint32_t corner : {0, 1, 2, 0, 2, 3}) primitive.indices.push_back(first + corner);
}

}  // namespace

Model make_box() {
  Primitive box;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float sign : {-1.0F, 1.0F}) add_face(box, axis, sign, sign * glm::mat3(0.5F)[axis], glm::vec3(1));
  }
  return model_of({box}, {dielectric("box")});
}

Model make_sphere(std::uint32_t triangles) {
  // Circles of latitude between two poles, with two triangles for each of their vertices.
  const auto circles = static_cast<std::uint32_t>(std::max(1L, std::lround(std::sqrt(triangles / 4.0) - 0.5)));
  const std::uint32_t around = triangles / (2 * circles);

  Primitive sphere;
  sphere.normals.emplace_back(0, 1, 0);
  for (std::uint32_t circle = 1; circle <= circles; ++circle) {
    const double polar = std::numbers::pi * circle / (circles + 1);
    for (std::uint32_t i = 0; i < around; ++i) {
      const double azimuth = 2 * std::numbers::pi * i / around;
      sphere.normals.emplace_back(std::sin(polar) * std::sin(azimuth), std::cos(polar),
                                  std::sin(polar) * std::cos(azimuth));
    }
  }
  sphere.normals.emplace_back(0, -1, 0);
  for (const glm::vec3& normal : sphere.normals) sphere.positions.push_back(normal / 2.0F);

  const auto vertex = [&](std::uint32_t circle, std::uint32_t i) {
    return circle == 0 ? 0 : 1 + (circle - 1) * around + (circle > circles ? 0 : i % around);
  };
  for (std::uint32_t circle = 1; circle <= circles; ++circle) {
    for (std::uint32_t i = 0; i < around; ++i) {
      sphere.indices.insert(sphere.indices.end(), {vertex(circle - 1, i + 1), vertex(circle, i), vertex(circle, i + 1),
                                                   vertex(circle + 1, i), vertex(circle, i + 1), vertex(circle, i)});
    }
  }
  std::vector<Primitive> primitives;
  primitives.push_back(std::move(sphere));
  return model_of(std::move(primitives), {dielectric("sphere")});
}

Model make_plate() {
  Primitive plate;
  add_face(plate, 2, 1, glm::vec3(0), glm::vec3(1));
  Material material = dielectric("plate");
  material.double_sided = true;
  return model_of({plate}, {material});
}

Model make_room() {
  const glm::vec3 size(6, 3, 4);
  Primitive floor;
  Primitive walls;
  Primitive ceiling;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float sign : {-1.0F, 1.0F}) {
      const glm::vec3 centre = glm::vec3(0, size.y / 2, 0) - sign * glm::mat3(0.5F)[axis] * size;
      add_face(axis != 1 ? walls : sign > 0 ? floor : ceiling, axis, sign, centre, size);
    }
  }
  return model_of({floor, walls, ceiling},
                  {dielectric("floor", {0.36F, 0.23F, 0.13F}, 0.6F), dielectric("wall", {0.72F, 0.69F, 0.62F}, 0.9F),
                   dielectric("ceiling", glm::vec3(0.85F), 0.9F)});
}

}  // namespace frusta::model::shapes
