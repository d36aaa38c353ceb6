#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "loading.h"

namespace frusta::testing {

/// A glTF document and its one buffer. It starts with one node that draws one triangle.
struct GltfFile {
  nlohmann::json json = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{}]}]})");
  std::string buffer;

  GltfFile() { attribute<float>("POSITION", "VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  /// Sets the value at a JSON pointer, from JSON text.
  GltfFile& set(const std::string& pointer, std::string_view value) {
    json[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    return *this;
  }

  nlohmann::json& primitive() { return json["meshes"][0]["primitives"][0]; }

  /// These return the index of what they add.
  int view(const std::string& bytes) {
    json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes + std::string(-bytes.size() % 4, '\0');
    return static_cast<int>(json["bufferViews"].size()) - 1;
  }

  template <class T>
  int accessor(const std::string& type, const std::vector<T>& numbers, bool normalized = false) {
    const int integer_code = 5120 + 2 * std::countr_zero(sizeof(T)) + (std::is_unsigned_v<T> ? 1 : 0);
    const int width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
    const int view_index = view(bytes_of(numbers));
    json["accessors"].push_back({{"bufferView", view_index},
                                 {"componentType", std::is_integral_v<T> ? integer_code : 5126},
                                 {"type", type},
                                 {"count", numbers.size() / width},
                                 {"normalized", normalized}});
    return static_cast<int>(json["accessors"].size()) - 1;
  }

  template <class T>
  int attribute(const std::string& name, const std::string& type, const std::vector<T>& numbers,
                bool normalized = false) {
    const int index = accessor(type, numbers, normalized);
    primitive()["attributes"][name] = index;
    return index;
  }

  /// Adds an image too, with the same index.
  int texture(const std::string& picture) {
    const int view_index = view(picture);
    json["images"].push_back({{"bufferView", view_index}});
    json["textures"].push_back({{"source", json["images"].size() - 1}});
    return static_cast<int>(json["textures"].size()) - 1;
  }

  void material(std::string_view text) { set("/materials/0", text).set("/meshes/0/primitives/0/material", "0"); }

  /// Adds an animation of node 0.
  void animate(const std::string& path, const std::string& interpolation, const std::vector<float>& times_s,
               int output) {
    const int input = accessor("SCALAR", times_s);
    nlohmann::json& animation = json["animations"].emplace_back();
    animation["samplers"][0] = {{"input", input}, {"output", output}, {"interpolation", interpolation}};
    animation["channels"][0] = {{"sampler", 0}, {"target", {{"node", 0}, {"path", path}}}};
  }

  /// As a .gltf file whose buffer is at `uri`.
  std::string text(const std::string& uri = "") const {
    nlohmann::json whole = json;
    whole["buffers"][0]["byteLength"] = buffer.size();
    if (!uri.empty()) whole["buffers"][0]["uri"] = uri;
    return whole.dump();
  }

  std::string glb() const {
    const auto words = [](auto... values) { return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(values)...}); };
    std::string document = text();
    document.append(-document.size() % 4, ' ');
    return "glTF" + words(2, 28 + document.size() + buffer.size(), document.size()) + "JSON" + document +
           words(buffer.size(), 0x004E4942) + buffer;
  }
};

}  // namespace frusta::testing
