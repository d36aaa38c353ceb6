#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include <cmath>
#include <numeric>
#include <random>

#include "gltf_file.h"

namespace frusta::model {
namespace {

using testing::are_near;
using testing::bytes_of;
using ::testing::ElementsAre;
using testing::GltfFile;
using ::testing::HasSubstr;
using testing::is_refused_with;
using ::testing::IsEmpty;
using testing::png_of;
using testing::posed_corners;
using ::testing::SizeIs;

const std::vector<glm::vec3> triangle = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

class Gltf : public testing::Loading {
 protected:
  using Loading::load;
  using Loading::loading;
  Model load() { return load("a.glb", file.glb()); }
  Primitive primitive() { return load().primitives.at(0); }
  auto loading() { return loading("a.glb", file.glb()); }

  /// One joint for each node after the first, at x = 1, 2, ...
  void add_skin(int joints) {
    file.set("/nodes/0/skin", "0");
    for (int i = 1; i <= joints; ++i) {
      file.json["nodes"][i]["translation"] = {i, 0, 0};
      file.json["skins"][0]["joints"].push_back(i);
    }
  }

  /// Compresses the triangle's positions, in the given way.
  void use_draco(int method) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), &triangle[0], &triangle[1], &triangle[2]);
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    draco::EncoderBuffer out;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &out).ok());
    file = GltfFile();
    file.json["accessors"][0].erase("bufferView");
    const int view = file.view({out.data(), out.size()});
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", view},
                                                                    {"attributes", {{"POSITION", id}}}};
  }

  GltfFile file;
};

TEST_F(Gltf, ReadsBuffersFromChunksFilesAndDataUris) {
  EXPECT_THAT(posed_corners(load()), are_near(triangle));
  folder.write("sub/é 100%.bin", file.buffer);
  EXPECT_THAT(posed_corners(load("a.gltf", "\xEF\xBB\xBF" + file.text("sub/%C3%A9%20100%.bin"))), are_near(triangle));
  const std::string uri = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAA==";
  EXPECT_THAT(posed_corners(load("a.gltf", file.text(uri))), are_near(triangle));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Gltf, RefusesBuffersThatCannotBeHad) {
  folder.write("short.bin", file.buffer.substr(1));
  EXPECT_THAT(loading("a.gltf", file.text("short.bin")), is_refused_with("a.gltf: ", "short.bin is cut short"));
  EXPECT_THAT(loading("a.gltf", file.text("gone.bin")), is_refused_with("a.gltf: ", "gone.bin: cannot read"));
  EXPECT_THAT(loading("a.gltf", file.text("scheme://a.bin")), is_refused_with("is a URL"));
  EXPECT_THAT(loading("a.gltf", file.text("data:;base64,AA!A")), is_refused_with("base64 is corrupt"));
}

TEST_F(Gltf, TurnsEveryModeIntoAList) {
  file.attribute("POSITION", "VEC3", std::vector<float>(15, 1));
  const std::vector<std::pair<Topology, std::vector<std::uint32_t>>> lists = {
      {Topology::points, {0, 1, 2, 3, 4}},
      {Topology::lines, {0, 1, 2, 3}},
      {Topology::lines, {0, 1, 1, 2, 2, 3, 3, 4, 4, 0}},
      {Topology::lines, {0, 1, 1, 2, 2, 3, 3, 4}},
      {Topology::triangles, {0, 1, 2}},
      {Topology::triangles, {0, 1, 2, 1, 3, 2, 2, 3, 4}},
      {Topology::triangles, {1, 2, 0, 2, 3, 0, 3, 4, 0}}};
  for (int mode = 0; const auto& [topology, indices] : lists) {
    file.primitive()["mode"] = mode++;
    EXPECT_EQ(primitive().topology, topology);
    EXPECT_EQ(primitive().indices, indices);
  }
}

TEST_F(Gltf, KeepsOnlyTheVerticesInUse) {
  file.attribute<float>("POSITION", "VEC3", {NAN, 0, 0, 0, 1, 0, 9, 9, 9, 1, 0, 0, 0, 0, 0, 7, 7, 7});
  file.primitive()["indices"] = file.accessor<std::uint8_t>("SCALAR", {4, 3, 1});
  EXPECT_THAT(posed_corners(load()), are_near(triangle));
  EXPECT_THAT(primitive().positions, SizeIs(3));
}

TEST_F(Gltf, ReadsStridedAndNormalizedIntegers) {
  file.attribute<std::int8_t>("POSITION", "VEC4", {9, -128, 0, 127, 9, -127, 0, 0, 9, 0, 127, 0}, true);
  file.set("/accessors/1/type", R"("VEC3")")
      .set("/accessors/1/byteOffset", "1")
      .set("/bufferViews/1/byteStride", "4.0");
  file.attribute<std::uint16_t>("COLOR_0", "VEC3", {65535, 0, 0, 0, 13107, 0, 0, 0, 0}, true);
  EXPECT_THAT(primitive().positions, are_near({{-1, 0, 1}, {-1, 0, 0}, {0, 1, 0}}));
  EXPECT_THAT(primitive().colors, are_near<glm::vec4>({{1, 0, 0, 1}, {0, 0.2, 0, 1}, {0, 0, 0, 1}}));
  file.set("/accessors/1/normalized", "false");
  EXPECT_EQ(primitive().positions[0], glm::vec3(-128, 0, 127));
}

TEST_F(Gltf, SparseValuesReplaceDataOrZeros) {
  file.view(bytes_of<std::uint16_t>({2}));
  file.view(bytes_of<float>({4, 5, 6}));
  file.set("/accessors/0/sparse",
           R"({"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 2}})");
  EXPECT_THAT(primitive().positions, are_near({{0, 0, 0}, {1, 0, 0}, {4, 5, 6}}));
  file.json["accessors"][0].erase("bufferView");
  EXPECT_THAT(primitive().positions, are_near({{0, 0, 0}, {0, 0, 0}, {4, 5, 6}}));
  file.set("/accessors/0/count", "2");
  EXPECT_THAT(loading(), is_refused_with("accessors[0].sparse: index 2 is past the 2 elements"));
}

TEST_F(Gltf, MendsNormalsAndTangents) {
  file.attribute<float>("NORMAL", "VEC3", {0, 3, 0, 0, 0, 0, 1, 0, 0});
  file.attribute<float>("TANGENT", "VEC4", {2, 0, 0, -1, 1, 0, 0, 1, 0, 1, 0, 0});
  EXPECT_THAT(primitive().normals, are_near({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}));
  EXPECT_THAT(primitive().tangents, are_near<glm::vec4>({{1, 0, 0, -1}, {1, 0, 0, 1}, {0, 1, 0, 1}}));
  file.attribute("NORMAL", "VEC3", std::vector<float>(9));
  EXPECT_THAT(primitive().normals, IsEmpty());
  EXPECT_THAT(primitive().tangents, IsEmpty());
}

TEST_F(Gltf, SkinsWithTwoSetsOfSloppyWeightsAndJointsOutsideTheScene) {
  add_skin(3);
  file.attribute<std::uint8_t>("JOINTS_0", "VEC4", {0, 99, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0});
  file.attribute<float>("WEIGHTS_0", "VEC4", {3, 0, 0, 0, 0.5, -1, 0, 0, 0, 0, 0, 0});
  file.attribute<std::uint16_t>("JOINTS_1", "VEC4", {2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  file.attribute<std::uint8_t>("WEIGHTS_1", "VEC4", {255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, true);
  EXPECT_THAT(posed_corners(load()), are_near({{1.5, 0, 0}, {3, 0, 0}, {1, 1, 0}}));
  file.set("/skins/0/joints", "[1, 2]");
  EXPECT_THAT(loading(), is_refused_with("mesh 0, primitive 0: joint 2 is past the 2 joints of skin 0"));
}

TEST_F(Gltf, NodeWeightsOverrideTheMeshsAndAreAnimated) {
  const int lift = file.accessor<float>("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1});
  file.primitive()["targets"][0] = {{"POSITION", lift}, {"NORMAL", -1}};
  EXPECT_EQ(posed_corners(load())[0].z, 0);
  file.set("/meshes/0/weights", "[0.5]");
  EXPECT_EQ(posed_corners(load())[0].z, 0.5);
  file.set("/nodes/0/weights", "[2]");
  EXPECT_EQ(posed_corners(load())[0].z, 2);
  file.animate("weights", "STEP", {0, 1, 2}, file.accessor<std::uint8_t>("SCALAR", {0, 51, 255}, true));
  EXPECT_FLOAT_EQ(posed_corners(load(), 0, 1.5)[0].z, 0.2);
}

TEST_F(Gltf, AnimatesANodeThatHasAMatrix) {
  file.set("/nodes/0/matrix", "[-2,0,0,0, 0,2,0,0, 0,0,2,0, 0,0,5,1]");
  file.animate("rotation", "LINEAR", {1, 3},
               file.accessor<std::int16_t>("VEC4", {0, 0, 0, 32767, 0, 0, 32767, 0}, true));
  const Model model = load();
  EXPECT_EQ(model.animations[0].duration_s, 3);
  EXPECT_THAT(posed_corners(model), are_near({{0, 0, 5}, {-2, 0, 5}, {0, 2, 5}}));
  EXPECT_THAT(posed_corners(model, 0, 2), are_near({{0, 0, 5}, {0, -2, 5}, {-2, 0, 5}}));
}

TEST_F(Gltf, RefusesBadKeys) {
  const auto with_keys = [&](const char* interpolation, const std::vector<float>& times_s, float last) {
    file = GltfFile();
    file.animate("scale", interpolation, times_s, file.accessor<float>("VEC3", {1, 1, 1, 2, 2, last}));
    return loading();
  };
  EXPECT_THAT(with_keys("LINEAR", {1, 0}, 2), is_refused_with("animation 0: node 0: key times go backward"));
  EXPECT_THAT(with_keys("LINEAR", {0, NAN}, 2), is_refused_with("NaN or infinity in the key times"));
  EXPECT_THAT(with_keys("LINEAR", {0, 1}, INFINITY), is_refused_with("NaN or infinity in the key values"));
  EXPECT_THAT(with_keys("CUBICSPLINE", {0, 1}, 2), is_refused_with("2 keys need 18 numbers, not 6"));
}

TEST_F(Gltf, PutsParentsFirstInAnyOrderOfNodes) {
  std::mt19937 random(1);
  std::vector<int> chain(12);
  std::iota(chain.begin(), chain.end(), 0);
  for (int round = 0; round < 10; ++round) {
    std::ranges::shuffle(chain, random);
    file.json["scenes"][0]["nodes"] = {chain[0]};
    for (std::size_t i = 0; i < chain.size(); ++i) {
      file.json["nodes"][chain[i]] = {{"translation", {0, 0, 1}}};
      if (i > 0) file.json["nodes"][chain[i - 1]]["children"] = {chain[i]};
    }
    file.json["nodes"][chain.back()]["mesh"] = 0;
    EXPECT_EQ(posed_corners(load())[0].z, 12);
  }
}

TEST_F(Gltf, DrawsTheDefaultSceneOrTheFirstOrAllNodes) {
  file.set("/nodes/1", R"({"mesh": 0, "translation": [0, 0, 7]})").set("/scenes/1/nodes", "[1]");
  EXPECT_THAT(posed_corners(load()), are_near(triangle));
  file.set("/scene", "1");
  EXPECT_THAT(posed_corners(load()), are_near({{0, 0, 7}, {1, 0, 7}, {0, 1, 7}}));
  file.set("/scene", "null").set("/scenes", "null");
  EXPECT_THAT(posed_corners(load()), SizeIs(6));
}

TEST_F(Gltf, InstancesLieWithinTheirNode) {
  file.set("/nodes/0/scale", "[2, 2, 2]");
  const int places = file.accessor<float>("VEC3", {0, 0, 1, 0, 0, 2});
  file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = places;
  EXPECT_THAT(posed_corners(load()), are_near({{0, 0, 2}, {2, 0, 2}, {0, 2, 2}, {0, 0, 4}, {2, 0, 4}, {0, 2, 4}}));
}

TEST_F(Gltf, OnlyVrm0IsTurnedRound) {
  EXPECT_THAT(posed_corners(load("a.vrm", file.set("/extensions", R"({"VRMC_vrm": {}})").glb())), are_near(triangle));
  EXPECT_THAT(posed_corners(load("a.vrm", file.set("/extensions", R"({"VRM": {}})").glb())),
              are_near({{0, 0, 0}, {-1, 0, 0}, {0, 1, 0}}));
}

TEST_F(Gltf, ReadsMaterials) {
  EXPECT_EQ(load().materials.at(0).metallic, 1);
  file.material(R"({"name": "glow", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
      "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
      "pbrMetallicRoughness": {"baseColorFactor": [0, 0.5, 1, 0.75], "metallicFactor": 0, "roughnessFactor": 3}})");
  const Material material = load().materials.at(0);
  EXPECT_EQ(std::tie(material.name, material.alpha_mode, material.alpha_cutoff, material.double_sided, material.unlit),
            std::tuple("glow", AlphaMode::mask, 0.25, true, false));
  EXPECT_EQ(std::tie(material.base_color, material.emissive, material.metallic, material.roughness),
            std::tuple(glm::vec4(0, 0.5, 1, 0.75), glm::vec3(4, 2, 0), 0, 1));
  file.set("/materials/0/extensions/KHR_materials_unlit", "{}");
  EXPECT_TRUE(load().materials[0].unlit);
}

TEST_F(Gltf, DecodesOnlyThePicturesInUseOnceEach) {
  file.texture("not a picture");
  file.texture(png_of({image::rgba(1, 2, 3, 4)}));
  file.set("/textures/2", R"({"source": 0, "extensions": {"EXT_texture_webp": {"source": 1}}})");
  file.material(R"({"emissiveTexture": {"index": 1}, "normalTexture": {"index": 2}})");
  const Model model = load();
  ASSERT_THAT(model.pictures, SizeIs(1));
  EXPECT_THAT(model.pictures[0].pixels, ElementsAre(image::rgba(1, 2, 3, 4)));
  EXPECT_THAT(model.primitives[0].uvs[0], SizeIs(3));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.glb: a textured mesh lacks texture coordinates")));
  file.material(R"({"emissiveTexture": {"index": 0}})");
  EXPECT_THAT(loading(), is_refused_with("a.glb: images[0]"));
}

TEST_F(Gltf, ReadsSamplersTransformsAndHighUvSets) {
  file.texture(png_of({0}));
  file.set("/textures/0/sampler", "0")
      .set("/samplers/0", R"({"wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9985})");
  file.attribute<float>("TEXCOORD_3", "VEC2", {1, 2, 3, 4, 5, 6});
  file.material(R"({"occlusionTexture": {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform":
      {"texCoord": 3, "offset": [10, 20], "rotation": 1.5707963268, "scale": [2, 3]}}}})");
  const Model model = load();
  const Texture texture = model.materials[0].occlusion_texture.value();
  const Sampler& sampler = texture.sampler;
  EXPECT_EQ(std::tie(sampler.wrap_u, sampler.wrap_v, sampler.magnify, sampler.minify, sampler.mipmap),
            std::tuple(Wrap::mirror, Wrap::clamp, Filter::nearest, Filter::linear, Filter::nearest));
  const glm::vec2 uv = model.primitives[0].uvs.at(texture.uv_set).at(0);
  EXPECT_THAT(std::vector{texture.transform * glm::vec3(uv, 1)}, are_near<glm::vec2>({{16, 18}}));
}

TEST_F(Gltf, ConvertsSpecularGlossiness) {
  const auto converted = [&](std::string_view parameters) {
    file.material(fmt::format(R"({{"extensions": {{"KHR_materials_pbrSpecularGlossiness": {{{}}}}}}})", parameters));
    return load();
  };
  const Material plastic =
      converted(R"("diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.75)")
          .materials[0];
  const Material gold = converted(R"("diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.8, 0.3])").materials[0];
  EXPECT_THAT((std::vector{plastic.base_color, gold.base_color}),
              are_near<glm::vec4>({{0.5, 0, 0, 1}, {1, 0.8, 0.3, 1}}));
  EXPECT_THAT((std::vector<glm::vec2>{{plastic.metallic, plastic.roughness}, {gold.metallic, gold.roughness}}),
              are_near<glm::vec2>({{0, 0.25}, {1, 0}}));

  file.texture(png_of({image::rgba(255, 200, 100, 55)}));
  const Model model = converted(R"("diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0})");
  ASSERT_THAT(model.pictures, SizeIs(2));
  EXPECT_EQ(model.pictures[model.materials[0].base_color_texture->picture].at(0, 0), image::rgba(255, 200, 100));
  EXPECT_EQ(model.pictures[model.materials[0].metallic_roughness_texture->picture].at(0, 0), image::rgba(0, 200, 255));
}

TEST_F(Gltf, WarnsOnceOfIgnoredExtensionsThatChangeTheLook) {
  file.set("/extensionsUsed",
           R"(["KHR_materials_sheen", "KHR_xmp_json_ld", "KHR_materials_unlit", "KHR_lights_punctual"])");
  load();
  EXPECT_THAT(warnings,
              ElementsAre(::testing::EndsWith("a.glb: is drawn without KHR_materials_sheen, KHR_lights_punctual")));
}

TEST_F(Gltf, DecodesDracoAndRefusesItCutOrHuge) {
  for (const int method : {draco::MESH_EDGEBREAKER_ENCODING, draco::MESH_SEQUENTIAL_ENCODING}) {
    use_draco(method);
    EXPECT_THAT(posed_corners(load()), ::testing::UnorderedElementsAreArray(triangle));
    for (int length = file.json["bufferViews"][1]["byteLength"]; length-- > 0;) {
      file.json["bufferViews"][1]["byteLength"] = length;
      ASSERT_THAT(loading(), is_refused_with("mesh 0, primitive 0: the Draco data")) << length;
    }
  }
  use_draco(draco::MESH_SEQUENTIAL_ENCODING);
  constexpr int header_bytes = 11;
  file.buffer.replace(file.buffer.find("DRACO") + header_bytes, 6, "\xFF\xFF\xFF\xFF\x03\x03");
  EXPECT_THAT(loading(), is_refused_with("limit"));
}

TEST_F(Gltf, DecodesMeshoptUnderEitherNameWithoutItsFallback) {
  // The filter's numbers: an exponent in the top byte, then a mantissa. 4 * 2^-2 is 1.
  const std::vector<std::uint32_t> filtered = {0, 0, 0, 0xFE000004, 0, 0, 0, 1, 0};
  std::vector<std::uint8_t> stream(meshopt_encodeVertexBufferBound(3, 12));
  meshopt_encodeVertexVersion(0);
  stream.resize(meshopt_encodeVertexBuffer(stream.data(), stream.size(), filtered.data(), 3, 12));
  for (const std::string name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    file = GltfFile();
    const int view = file.view(bytes_of(stream));
    file.json["extensionsRequired"] = {name};
    file.set("/buffers/1/byteLength", "36").set("/bufferViews/0/buffer", "1");
    nlohmann::json compression = file.json["bufferViews"][view];
    compression.update({{"count", 3}, {"byteStride", 12}, {"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}});
    const auto use = [&](const nlohmann::json& change) {
      (file.json["bufferViews"][0]["extensions"][name] = compression).update(change);
    };
    use({{"count", 3}});
    EXPECT_THAT(posed_corners(load()), are_near(triangle));
    use({{"byteLength", stream.size() - 1}});
    EXPECT_THAT(loading(), is_refused_with(name, "cut or corrupt"));
    use({{"byteStride", 7}});
    EXPECT_THAT(loading(), is_refused_with("cannot have 3 elements of 7 bytes"));
    use({{"count", 4'000'000'000}});
    EXPECT_THAT(loading(), is_refused_with("limit"));
  }
}

TEST_F(Gltf, RefusesBadDocumentsByCause) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"/asset/version", R"("1.0")", "is glTF 1.0"},
      {"/extensionsRequired", R"(["KHR_texture_basisu"])", "requires the extension KHR_texture_basisu"},
      {"/extensionsRequired", R"(["two\nlines"])", "two lines"},
      {"/nodes/0/children", "[0]", "cycle"},
      {"/nodes", R"([{"mesh": 0, "children": [1]}, {"children": [0]}])", "cycle"},
      {"/nodes", R"([{"mesh": 0, "children": [2]}, {"children": [2]}, {}])", "node 2 has two parents"},
      {"/nodes/0/mesh", "1", "nodes[0].mesh: index 1 is past the 1 meshes"},
      {"/nodes/0/scale", "[1, 1]", "nodes[0].scale: must have 3 numbers"},
      {"/nodes/0/scale", "[1, 1, null]", "nodes[0].scale[2]: must be a number"},
      {"/scenes/0/nodes", "[]", "has nothing to draw"},
      {"/meshes/0/primitives/0/material", "0", "index 0 is past the 0 materials"},
      {"/meshes/0/primitives/0/mode", "7", "7 is no primitive mode"},
      {"/meshes/0/primitives/0/indices", "0", "indices must be single whole numbers"},
      {"/accessors/0/count", "4", "accessors[0]: its 4 elements reach past the 36 bytes"},
      {"/accessors/0/count", "-3", "accessors[0].count: -3 is not a whole number"},
      {"/accessors/0/count", "null", "accessors[0].count: is missing"},
      {"/accessors/0/type", R"("VEC2")", "has 2 components where 3 are needed"},
      {"/accessors/0", R"({"type": "VEC3", "componentType": 5126, "count": 3000000000})",
       "limit of 100000000 vertices"},
      {"/bufferViews/0/byteOffset", "4", "bufferViews[0]: ends at byte 40"},
      {"/bufferViews/0/byteStride", "4", "only 4 apart"}};
  for (const auto& [pointer, value, cause] : cases) {
    EXPECT_THAT(loading("a.glb", GltfFile().set(pointer, value).glb()), is_refused_with("a.glb: ", cause));
  }
}

TEST_F(Gltf, RefusesBadVertices) {
  file.primitive()["indices"] = file.accessor<std::uint32_t>("SCALAR", {0, 1, 70});
  EXPECT_THAT(loading(), is_refused_with("a.glb: mesh 0, primitive 0: index 70 is past the 3 vertices"));
  file = GltfFile();
  file.attribute<float>("NORMAL", "VEC3", {0, 0, 1});
  EXPECT_THAT(loading(), is_refused_with("accessors[1]: has 1 elements where 3 are needed"));
  file = GltfFile();
  file.attribute<float>("POSITION", "VEC3", {0, 0, 0, 1, 0, 0, 0, NAN, 0});
  EXPECT_THAT(loading(), is_refused_with("mesh 0, primitive 0: NaN or infinity in the positions"));
}

TEST_F(Gltf, RefusesWhatIsPastALimit) {
  EXPECT_THAT(loading("a.gltf", std::string(100'000, '[')), is_refused_with("limit of 128 levels of JSON nesting"));
  for (int i = 0; i < 1000; ++i) file.json["nodes"][i]["children"] = {i + 1};
  file.set("/nodes/1000", "{}");
  EXPECT_THAT(loading(), is_refused_with("limit of 1000 levels of nested nodes"));

  file = GltfFile();
  file.set("/accessors/0", R"({"type": "VEC3", "componentType": 5126, "count": 300000})");
  file.set("/accessors/1", R"({"type": "VEC3", "componentType": 5126, "count": 2501})");
  file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "1");
  EXPECT_THAT(loading(), is_refused_with("limit of 250000000 triangles"));
}

TEST_F(Gltf, IsRefusedWhereverItIsCut) {
  expect_cuts_refused("a.glb", file.glb(), file.glb().size());
  folder.write("a.bin", file.buffer);
  expect_cuts_refused("a.gltf", file.text("a.bin"), file.text("a.bin").size());
}

// Whatever one value of a rich document is changed to, the result is an InputError or a model that can be posed.
TEST_F(Gltf, AnyOneWrongValueIsRefusedOrHarmless) {
  add_skin(2);
  file.attribute("JOINTS_0", "VEC4", std::vector<std::uint8_t>(12, 1));
  file.attribute("WEIGHTS_0", "VEC4", std::vector<float>(12, 1));
  file.primitive()["indices"] = file.accessor<std::uint16_t>("SCALAR", {0, 1, 2});
  file.set("/meshes/0/primitives/0/targets/0/POSITION", "0");
  file.animate("weights", "LINEAR", {0, 1}, file.accessor<float>("SCALAR", {0, 1}));
  const nlohmann::json leaves = file.json.flatten();
  for (const auto& leaf : leaves.items()) {
    for (const char* value : {"0", "1", "5", "1e15", "null", "[]"}) {
      try {
        const Model model = load("a.glb", GltfFile(file).set(leaf.key(), value).glb());
        for (const glm::vec3 corner : posed_corners(model, 0, 0.5)) EXPECT_TRUE(std::isfinite(corner.x)) << leaf.key();
      } catch (const core::InputError& error) {
        EXPECT_THAT(error.what(), HasSubstr("a.glb: "));
      }
    }
  }
}

}  // namespace
}  // namespace frusta::model
