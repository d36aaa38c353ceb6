#include <algorithm>
#include <array>
#include <optional>

#include "model/formats/gltf/scene.h"
#include "model/formats/readers.h"

namespace frusta::model::formats {
namespace {

using core::InputError;
using gltf::Json;

constexpr auto supported_extensions = std::to_array<std::string_view>(
    {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
     "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit",
     "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_texture_transform", "VRM", "VRMC_vrm"});

/// Any of the others is metadata, or has a fallback that looks the same.
bool changes_the_look(std::string_view extension) {
  constexpr auto words = std::to_array<std::string_view>(
      {"_materials_", "_lights_", "_animation_", "_visibility", "_technique", "_splatting"});
  return extension != "KHR_materials_variants" && std::ranges::any_of(words, [&](std::string_view word) {
           return extension.find(word) != std::string_view::npos;
         });
}

void check_extensions(const Json& root, Draft& draft) {
  const auto is_supported = [](const Json& name) { return std::ranges::count(supported_extensions, name.text()) != 0; };
  for (const Json& name : root["extensionsRequired"].elements()) {
    if (!is_supported(name)) throw InputError("requires the extension {}, which is not supported", name.text());
  }
  std::string ignored;
  for (const Json& name : root["extensionsUsed"].elements()) {
    if (!is_supported(name) && changes_the_look(name.text()))
      ignored.append(ignored.empty() ? "" : ", ").append(name.text());
  }
  if (!ignored.empty()) warn(draft, "is drawn without " + ignored);
}

void check_version(const Json& asset) {
  const std::string_view version = asset["version"].text();
  if (version != "2" && !version.starts_with("2.")) throw InputError("is glTF {}; only 2.0 is supported", version);
  const std::string_view needed = asset["minVersion"].text("2.0");
  if (needed != "2.0") throw InputError("needs glTF {}; only 2.0 is supported", needed);
}

struct Container {
  std::string_view json;
  std::optional<core::ByteSpan> binary;
};

Container unpack_glb(core::ByteSpan file) {
  struct Header {
    std::uint32_t magic, version, length;
  };
  struct Chunk {
    std::uint32_t length, type;
  };
  constexpr std::uint32_t json_type = 0x4E4F534A;
  constexpr std::uint32_t binary_type = 0x004E4942;

  if (file.size() < sizeof(Header)) throw InputError("is cut short within its header");
  const auto header = core::ByteReader(file).read<Header>();
  if (header.version != 2) throw InputError("is GLB version {}; only 2 is supported", header.version);
  if (header.length > file.size()) throw InputError("is cut short: it has {} of {} bytes", file.size(), header.length);

  Container container;
  core::ByteReader reader(file.first(std::max<std::size_t>(header.length, sizeof header)).subspan(sizeof header));
  while (reader.rest().size() >= sizeof(Chunk) && !container.binary) {
    const auto chunk = reader.read<Chunk>();
    if (chunk.length > reader.rest().size()) throw InputError("is cut or corrupt: a chunk reaches past its end");
    const core::ByteSpan contents = reader.take(chunk.length);
    if (chunk.type == json_type && container.json.empty()) container.json = core::as_text(contents);
    if (chunk.type == binary_type) container.binary = contents;
  }
  if (container.json.empty()) throw InputError("is corrupt: it has no JSON chunk");
  return container;
}

/// VRM 0 faces -Z.
void turn_round(Draft& draft) {
  const std::uint32_t turn = add_node(draft, {.rest = {.rotation = {0, 0, 1, 0}}});
  for (std::uint32_t i = 0; i < turn; ++i) {
    if (!draft.model.nodes[i].parent) draft.model.nodes[i].parent = turn;
  }
}

/// VRM 1 keeps them in an object, and VRM 0 in a list.
HumanBones read_human_bones(const Json& root) {
  HumanBones bones;
  const auto add = [&](std::string_view name, const Json& node) {
    if (node.is_index()) bones.emplace(name, node.index_into("nodes"));
  };
  if (const Json by_name = root.extension("VRMC_vrm")["humanoid"]["humanBones"]) {
    for (const std::string_view name : by_name.keys()) add(name, by_name[name]["node"]);
  } else {
    for (const Json& bone : root.extension("VRM")["humanoid"]["humanBones"].elements()) {
      add(bone["bone"].text(""), bone["node"]);
    }
  }
  return bones;
}

void read_document(core::ByteSpan file, const std::optional<std::filesystem::path>& folder, Draft& draft) {
  const Container container =
      core::as_text(file).starts_with("glTF") ? unpack_glb(file) : Container{core::as_text(file)};
  const gltf::JsonDocument document(container.json);
  const Json root = document.root();
  check_version(root["asset"]);
  check_extensions(root, draft);
  gltf::Storage storage(root, container.binary, folder, draft);
  gltf::read_scene(root, storage, draft);
  if (root.extension("VRM") && !root.extension("VRMC_vrm")) turn_round(draft);
  if (!folder) draft.human_bones = read_human_bones(root);
}

}  // namespace

void read_gltf(core::ByteSpan file, const std::filesystem::path& path, Draft& draft) {
  read_document(file, path.parent_path(), draft);
}

void read_lone_gltf(core::ByteSpan file, Draft& draft) { read_document(file, std::nullopt, draft); }

}  // namespace frusta::model::formats
