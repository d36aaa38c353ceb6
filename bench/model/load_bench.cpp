#include <benchmark/benchmark.h>

#include <cmath>
#include <iterator>
#include <string>
#include <vector>

#include "model/load.h"
#include "support/files.h"

namespace frusta::model {
namespace {

struct Mesh {
  std::vector<glm::vec3> positions;
  std::vector<glm::uvec3> triangles;
};

/// Five million triangles.
Mesh wavy_sheet() {
  constexpr unsigned side = 1582;
  Mesh mesh;
  for (unsigned y = 0; y < side; ++y) {
    for (unsigned x = 0; x < side; ++x) {
      const glm::vec2 place = glm::vec2(x, y) / float{side};
      mesh.positions.emplace_back(place, 0.05F * std::sin(20 * place.x) * std::cos(17 * place.y));
      const unsigned i = y * side + x;
      if (x + 1 < side && y + 1 < side)
        mesh.triangles.insert(mesh.triangles.end(), {{i, i + 1, i + side}, {i + 1, i + side + 1, i + side}});
    }
  }
  return mesh;
}

void append(std::string& file, const auto&... values) {
  (file.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

std::string as_glb(const Mesh& mesh) {
  const std::uint32_t position_bytes = mesh.positions.size() * sizeof(glm::vec3);
  const std::uint32_t bytes = position_bytes + mesh.triangles.size() * sizeof(glm::uvec3);
  std::string json = fmt::format(R"({{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
      "buffers": [{{"byteLength": {0}}}], "bufferViews": [{{"buffer": 0, "byteLength": {0}}}],
      "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {1}}},
        {{"bufferView": 0, "byteOffset": {2}, "componentType": 5125, "type": "SCALAR", "count": {3}}}]}})",
                                 bytes, mesh.positions.size(), position_bytes, 3 * mesh.triangles.size());
  json.append(-json.size() % 4, ' ');
  const std::uint32_t json_bytes = json.size();
  std::string file = "glTF";
  append(file, 2, 28 + json_bytes + bytes, json_bytes);
  file += "JSON" + json;
  append(file, bytes, "BIN");
  for (const glm::vec3& position : mesh.positions) append(file, position);
  for (const glm::uvec3& triangle : mesh.triangles) append(file, triangle);
  return file;
}

std::string as_ply(const Mesh& mesh) {
  std::string file = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
      "z\nelement face {}\nproperty list uchar uint vertex_indices\nend_header\n",
      mesh.positions.size(), mesh.triangles.size());
  for (const glm::vec3& position : mesh.positions) append(file, position);
  for (const glm::uvec3& triangle : mesh.triangles) append(file, std::uint8_t{3}, triangle);
  return file;
}

std::string as_stl(const Mesh& mesh) {
  std::string file(80, ' ');
  append(file, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const glm::uvec3& t : mesh.triangles) {
    append(file, glm::vec3(0), mesh.positions[t.x], mesh.positions[t.y], mesh.positions[t.z], std::uint16_t{0});
  }
  return file;
}

std::string as_obj(const Mesh& mesh) {
  std::string file;
  const auto out = std::back_inserter(file);
  for (const glm::vec3& p : mesh.positions) fmt::format_to(out, "v {:.6f} {:.6f} {:.6f}\n", p.x, p.y, p.z);
  for (const glm::uvec3& t : mesh.triangles) fmt::format_to(out, "f {} {} {}\n", t.x + 1, t.y + 1, t.z + 1);
  return file;
}

void load_sheet(benchmark::State& state, const char* name, std::string (*write)(const Mesh&)) {
  const testing::ScratchFolder folder;
  const std::filesystem::path path = folder.write(name, write(wavy_sheet()));
  std::vector<std::string> warnings;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(load(path, warnings));
}

BENCHMARK_CAPTURE(load_sheet, glb, "a.glb", as_glb)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_sheet, ply, "a.ply", as_ply)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_sheet, stl, "a.stl", as_stl)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_sheet, obj, "a.obj", as_obj)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace frusta::model
