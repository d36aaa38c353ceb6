#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/formats/loose_files.h"
#include "model/formats/ply_tables.h"
#include "model/formats/readers.h"
#include "model/formats/weld.h"
#include "model/vertices.h"

namespace frusta::model::formats {
namespace {

using core::InputError;
using ply::Column;
using ply::Table;

/// make(a, b, ...) of each row's values in the columns. Empty if one of them is missing.
template <class Value, class... Columns>
std::vector<Value> zip(const Table& table, const auto& make, const Columns*... columns) {
  std::vector<Value> values;
  if (((columns == nullptr) || ...)) return values;
  values.reserve(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) values.push_back(make(columns->values[row]...));
  return values;
}

std::vector<glm::vec4> read_colors(const Table& table) {
  const Column* red = table.scalar({"red", "diffuse_red", "r"});
  if (red == nullptr) return {};
  double white = red->type == ply::Type::u16 ? 65535 : 255;
  if (red->type >= ply::Type::f32) white = 1;
  const Column* green = table.scalar({"green", "diffuse_green", "g"});
  const Column* blue = table.scalar({"blue", "diffuse_blue", "b"});
  return zip<glm::vec4>(
      table, [&](double r, double g, double b) { return linear_color(glm::dvec3(r, g, b) / white); }, red, green, blue);
}

/// A point near the vertices if they are so far out, as map coordinates are, that floats would lose their detail.
glm::dvec3 choose_origin(const Column& x, const Column& y, const Column& z) {
  constexpr double far = 10'000;
  const glm::dvec3 first(x.values[0], y.values[0], z.values[0]);
  return x.type == ply::Type::f64 && glm::length(first) > far ? glm::round(first) : glm::dvec3(0);
}

Primitive read_vertices(const Table& table, glm::dvec3& origin) {
  const Column* x = table.scalar({"x"});
  const Column* y = table.scalar({"y"});
  const Column* z = table.scalar({"z"});
  if (x == nullptr || y == nullptr || z == nullptr) throw InputError("its vertices lack x, y or z");
  origin = choose_origin(*x, *y, *z);

  Primitive primitive;
  primitive.positions = zip<glm::vec3>(table, [&](auto... xyz) { return glm::dvec3(xyz...) - origin; }, x, y, z);
  primitive.normals = zip<glm::vec3>(
      table, [](auto... xyz) { return glm::vec3(xyz...); }, table.scalar({"nx"}), table.scalar({"ny"}),
      table.scalar({"nz"}));
  primitive.uvs[0] = zip<glm::vec2>(
      table, [](double u, double v) { return glm::vec2(u, 1 - v); }, table.scalar({"s", "u", "texture_u", "texture_s"}),
      table.scalar({"t", "v", "texture_v", "texture_t"}));
  primitive.colors = read_colors(table);
  return primitive;
}

std::uint32_t as_index(double value, const Primitive& primitive) {
  if (std::isnan(value) || value < 0 || value >= static_cast<double>(primitive.positions.size())) {
    throw InputError("index {} is past the {} vertices", value, primitive.positions.size());
  }
  return static_cast<std::uint32_t>(value);
}

/// The corner that bends inward the most. A fan from it covers any polygon that has at most one such corner.
std::size_t fan_center(std::span<const std::uint32_t> polygon, std::span<const glm::vec3> positions) {
  const auto corner = [&](std::size_t i) { return positions[polygon[i % polygon.size()]] - positions[polygon[0]]; };
  glm::vec3 normal(0);
  for (std::size_t i = 1; i + 1 < polygon.size(); ++i) normal += glm::cross(corner(i), corner(i + 1));
  std::size_t center = 0;
  float least = 0;
  for (std::size_t i = 1; i <= polygon.size(); ++i) {
    const float bend = glm::dot(normal, glm::cross(corner(i) - corner(i - 1), corner(i + 1) - corner(i)));
    if (bend < least) {
      least = bend;
      center = i % polygon.size();
    }
  }
  return center;
}

/// Gives each corner a vertex of its own if faces have colors or texture coordinates. Returns whether it did.
bool apply_face_attributes(const Table& faces, const Column& polygons, std::vector<std::uint32_t>& corners,
                           Primitive& primitive) {
  const std::vector<glm::vec4> colors = primitive.colors.empty() ? read_colors(faces) : std::vector<glm::vec4>();
  const Column* uvs = faces.list({"texcoord"});
  if (uvs != nullptr && uvs->values.size() != 2 * corners.size()) uvs = nullptr;
  if (colors.empty() && uvs == nullptr) return false;

  check_limit(corners.size(), max_vertices, "vertices in a primitive");
  select_vertices(primitive, corners);
  std::iota(corners.begin(), corners.end(), 0);
  for (std::size_t face = 0; face < colors.size(); ++face) {
    primitive.colors.insert(primitive.colors.end(), polygons.lengths[face], colors[face]);
  }
  if (uvs != nullptr) {
    primitive.uvs[0].resize(corners.size());
    for (const std::size_t i : corners) primitive.uvs[0][i] = {uvs->values[2 * i], 1 - uvs->values[2 * i + 1]};
  }
  return true;
}

void add_faces(const Table& faces, Primitive& primitive) {
  const Column* polygons = faces.list({"vertex_indices", "vertex_index"});
  if (polygons == nullptr) throw InputError("its faces lack vertex_indices");
  std::vector<std::uint32_t> corners;
  corners.reserve(polygons->values.size());
  for (const double value : polygons->values) corners.push_back(as_index(value, primitive));
  const bool split = apply_face_attributes(faces, *polygons, corners, primitive);

  if (std::ranges::all_of(polygons->lengths, [](std::uint32_t length) { return length == 3; })) {
    primitive.indices = std::move(corners);
  } else {
    std::span<const std::uint32_t> rest = corners;
    for (const std::size_t length : polygons->lengths) {
      const std::size_t center = length > 3 ? fan_center(rest.first(length), primitive.positions) : 0;
      for (std::size_t i = center + 1; i + 1 < center + length; ++i) {
        primitive.indices.insert(primitive.indices.end(), {rest[center], rest[i % length], rest[(i + 1) % length]});
      }
      rest = rest.subspan(length);
    }
  }
  if (split && !primitive.indices.empty()) weld(primitive);
}

/// -1 ends a strip, and so does the end of a row.
void add_strips(const Table& table, Primitive& primitive) {
  const Column* strips = table.list({"vertex_indices"});
  if (strips == nullptr) throw InputError("its strips lack vertex_indices");
  const double* value = strips->values.data();
  for (const std::uint32_t length : strips->lengths) {
    for (std::size_t i = 0, run = 0; i < length; ++i, ++value) {
      run = *value == -1 ? 0 : run + 1;
      if (run < 3) continue;
      for (const int back : run % 2 == 1 ? std::array{2, 1, 0} : std::array{1, 2, 0}) {
        primitive.indices.push_back(as_index(value[-back], primitive));
      }
    }
  }
}

void add_edges(const Table& edges, Primitive& primitive) {
  const Column* from = edges.scalar({"vertex1"});
  const Column* to = edges.scalar({"vertex2"});
  if (from == nullptr || to == nullptr) throw InputError("its edges lack vertex1 or vertex2");
  primitive.topology = Topology::lines;
  for (std::size_t row = 0; row < edges.rows; ++row) {
    primitive.indices.insert(primitive.indices.end(),
                             {as_index(from->values[row], primitive), as_index(to->values[row], primitive)});
  }
}

void connect(const ply::Document& document, Primitive& primitive) {
  if (const Table* faces = document.table("face")) {
    add_faces(*faces, primitive);
  } else if (const Table* strips = document.table("tristrips")) {
    add_strips(*strips, primitive);
  } else if (const Table* edges = document.table("edge")) {
    add_edges(*edges, primitive);
  } else {
    primitive.topology = Topology::points;
    primitive.indices.resize(primitive.positions.size());
    std::iota(primitive.indices.begin(), primitive.indices.end(), 0);
  }
}

}  // namespace

void read_ply(core::ByteSpan file, const std::filesystem::path& path, Draft& draft) {
  const ply::Document document = ply::parse(file, draft.geometry_bytes);
  const Table* vertices = document.table("vertex");
  if (vertices == nullptr) return;
  glm::dvec3 origin(0);
  Primitive primitive = read_vertices(*vertices, origin);
  connect(document, primitive);

  std::optional<std::uint32_t> picture;
  if (document.texture_files.size() > 1) warn(draft, "is drawn without its textures: PLY is read with one at most");
  if (document.texture_files.size() == 1 && !primitive.uvs[0].empty()) {
    picture = add_loose_picture(draft, path.parent_path(), document.texture_files[0]);
  }
  if (picture) primitive.colors.clear();
  add_lone_primitive(draft, std::move(primitive), "the mesh");
  draft.model.nodes.back().rest.translation = origin;
  if (picture) {
    draft.model.materials.back().base_color = glm::vec4(1);
    draft.model.materials.back().base_color_texture = Texture{.picture = *picture};
  }
}

}  // namespace frusta::model::formats
