#include <assimp/scene.h>
#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "loading.h"

/// For LeakSanitizer: Assimp leaks when it reads morph animations, and when it fails to parse an FBX file.
extern "C" const char* __lsan_default_suppressions() { return "leak:libassimp"; }

namespace frusta::model {
namespace {

using testing::are_near;
using testing::bytes_of;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::is_refused_with;
using ::testing::IsEmpty;
using testing::png_of;
using testing::posed_corners;
using ::testing::SizeIs;

using Stl = testing::Loading;
using Ply = testing::Loading;
using Obj = testing::Loading;
using Fbx = testing::Loading;
using AnyFormat = testing::Loading;

/// sRGB's 0.5.
constexpr float mid_gray = 0.21404F;

const std::vector<glm::vec3> square = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 1, 0}, {0, 1, 0}};
const std::string square_obj = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string as_from_windows(const std::string& text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); }

/// The model as Assimp writes it in another format.
std::string exported(const std::string& contents, const char* from, const char* to) {
  Assimp::Importer importer;
  Assimp::Exporter exporter;
  const aiExportDataBlob* blob =
      exporter.ExportToBlob(importer.ReadFileFromMemory(contents.data(), contents.size(), 0, from), to);
  return {static_cast<const char*>(blob->data), blob->size};
}

std::string binary_stl(const std::vector<glm::vec3>& corners) {
  std::string file = "solid, although it is binary";
  file.resize(80, ' ');
  file += bytes_of<std::uint32_t>({static_cast<std::uint32_t>(corners.size() / 3)});
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    file += bytes_of<glm::vec3>({glm::vec3(NAN), corners[i], corners[i + 1], corners[i + 2]}) + "..";
  }
  return file;
}

double area(const std::vector<glm::vec3>& corners) {
  double sum = 0;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    sum += glm::length(glm::cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i])) / 2;
  }
  return sum;
}

TEST_F(AnyFormat, IsKnownByItsExtensionInAnyCase) {
  for (const char* name : {"a.gltf", "a.GLB", "a.vrm", "a.Fbx", "b.c/a.OBJ", "a.ply", "a.STL"})
    EXPECT_TRUE(is_model_file(name)) << name;
  for (const char* name : {"a.toml", "glb", "a.glb.gz"}) EXPECT_FALSE(is_model_file(name)) << name;
  EXPECT_THAT(loading("a.dae", "<COLLADA/>"), is_refused_with("a.dae: is not a .gltf"));
  EXPECT_THAT([&] { model::load(folder.path() / "gone.glb", warnings); }, is_refused_with("gone.glb: cannot read"));
}

TEST_F(AnyFormat, IsNeverReadAsAnotherFormat) {
  const std::string collada = exported(square_obj, "obj", "collada");
  for (const char* name : {"a.obj", "a.fbx", "a.ply", "a.stl", "a.glb"})
    EXPECT_THAT(loading(name, collada), is_refused_with(name));
}

TEST_F(AnyFormat, GivesTheSquareThatAssimpWrote) {
  for (const auto& [format, name] :
       {std::pair{"stl", "a.stl"}, {"stlb", "a.stl"}, {"ply", "a.ply"}, {"plyb", "a.ply"}, {"glb2", "a.glb"}}) {
    EXPECT_THAT(posed_corners(load(name, exported(square_obj, "obj", format))), are_near(square)) << format;
  }
}

TEST_F(AnyFormat, IgnoresByteOrderMarksLineEndsAndOddNames) {
  EXPECT_THAT(posed_corners(load("é è/a b.OBJ", as_from_windows(square_obj))), are_near(square));
  EXPECT_THAT(posed_corners(load("é è/a b.STL", as_from_windows(exported(square_obj, "obj", "stl")))),
              are_near(square));
  EXPECT_THAT(posed_corners(load("é è/a b.PLY", as_from_windows(exported(square_obj, "obj", "ply")))),
              are_near(square));
}

TEST_F(Stl, IsWeldedFlatAndNotMetallic) {
  const Model model = load("a.stl", binary_stl(square));
  EXPECT_THAT(model.primitives[0].positions, SizeIs(4));
  EXPECT_THAT(model.primitives[0].normals, IsEmpty());
  EXPECT_EQ(model.materials[0].metallic, 0);
  EXPECT_TRUE(model.materials[0].double_sided);
}

TEST_F(Stl, WeldingKeepsEveryCornerAndEachPointOnce) {
  std::mt19937 random(1);
  for (const int triangles : {1, 2, 7, 100, 3000}) {
    std::vector<glm::vec3> corners;
    std::set<std::array<float, 3>> distinct;
    for (int i = 0; i < 3 * triangles; ++i) {
      const glm::vec3 corner = corners.emplace_back(random() % 12, random() % 12, random() % 12);
      distinct.insert({corner.x, corner.y, corner.z});
    }
    const Model model = load("a.stl", binary_stl(corners));
    EXPECT_EQ(posed_corners(model), corners);
    EXPECT_EQ(model.primitives[0].positions.size(), distinct.size());
  }
}

TEST_F(Stl, TextMayHaveSeveralSolidsCapitalsAndBrokenNormals) {
  const std::string solid =
      "SOLID my part\nFACET NORMAL -1.#IND nan 0\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX +1.0E+00 0 0\nVERTEX 1 1 "
      "0\nENDLOOP\nENDFACET\nENDSOLID my part\n";
  EXPECT_EQ(area(posed_corners(load("a.stl", solid + solid))), 1);
  EXPECT_THAT(loading("a.stl", replaced(solid, "1 1 0", "1 x 0")), is_refused_with("a.stl: line 6: found \"x\""));
  EXPECT_THAT(loading("a.stl", replaced(solid, "1 1 0", "1 nan 0")),
              is_refused_with("NaN or infinity in the positions"));
}

TEST_F(Stl, IsRefusedWhereverItIsCut) {
  const std::string binary = binary_stl(square);
  expect_cuts_refused("a.stl", binary, binary.size());
  const std::string text = exported(square_obj, "obj", "stl");
  expect_cuts_refused("a.stl", text, text.rfind("endsolid") + 8);
}

std::string ply_header(std::string_view format, int vertices, std::string_view rest, std::string_view type = "float") {
  return fmt::format(
      "ply\nformat {0} 1.0\nelement vertex {1}\nproperty {3} x\nproperty {3} y\nproperty {3} z\n{2}end_header\n",
      format, vertices, rest, type);
}

const std::string one_face = "element face 1\nproperty list uchar int vertex_indices\n";
const std::string square_rows = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";

TEST_F(Ply, PointCloudHasLinearColors) {
  const Model model = load(
      "a.ply", ply_header("ascii", 2,
                          "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float quality\n") +
                   "1 2 3 255 0 128 9\n4 5 6 0 255 0 9\n");
  EXPECT_EQ(model.primitives[0].topology, Topology::points);
  EXPECT_THAT(posed_corners(model), are_near({{1, 2, 3}, {4, 5, 6}}));
  EXPECT_THAT(model.primitives[0].colors, are_near<glm::vec4>({{1, 0, 0.21586, 1}, {0, 1, 0, 1}}));
  EXPECT_EQ(model.materials[0].base_color, glm::vec4(1));
}

TEST_F(Ply, ReadsBigEndianDataThatStartsWithALineFeed) {
  const std::string data("\x0A\x00\x00\x02\xFF\xFD", 6);
  EXPECT_THAT(posed_corners(load("a.ply", ply_header("binary_big_endian", 1, "", "short") + data)),
              are_near({{2560, 2, -3}}));
}

TEST_F(Ply, KeepsTheDetailOfMapCoordinates) {
  const Model model = load("a.ply", ply_header("ascii", 2, "", "double") + "5000000.001 0 0\n5000000.002 0 0\n");
  EXPECT_NEAR(model.nodes[0].rest.translation.x + model.primitives[0].positions[1].x, 5000000.002, 1e-6);
}

TEST_F(Ply, CoversAConcavePolygonOnce) {
  const std::string ell = "2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n6 0 1 2 3 4 5\n";
  EXPECT_EQ(area(posed_corners(load("a.ply", ply_header("ascii", 6, one_face) + ell))), 3);
}

TEST_F(Ply, ReadsStripsAndEdges) {
  const Model strips =
      load("a.ply", ply_header("ascii", 4, "element tristrips 1\nproperty list int int vertex_indices\n") +
                        square_rows + "8 0 1 3 2 -1 0 1 2\n");
  EXPECT_THAT(strips.primitives[0].indices, ElementsAre(0, 1, 3, 3, 1, 2, 0, 1, 2));
  const Model edges =
      load("a.ply", ply_header("ascii", 4, "element edge 1\nproperty int vertex1\nproperty int vertex2\n") +
                        square_rows + "1 3\n");
  EXPECT_EQ(edges.primitives[0].topology, Topology::lines);
  EXPECT_THAT(posed_corners(edges), are_near({{1, 0, 0}, {0, 1, 0}}));
}

TEST_F(Ply, FacesMayHoldColorsOrTextureCoordinates) {
  const Model colored = load(
      "a.ply", ply_header("ascii", 4, one_face + "property uchar red\nproperty uchar green\nproperty uchar blue\n") +
                   square_rows + "4 0 1 2 3 0 255 0\n");
  EXPECT_EQ(colored.primitives[0].colors, std::vector(4, glm::vec4(0, 1, 0, 1)));

  folder.write("my scan.png", png_of({image::rgba(1, 2, 3)}));
  const Model textured =
      load("a.ply",
           ply_header("ascii", 4, one_face + "property list uchar float texcoord\ncomment TextureFile my scan.png\n") +
               square_rows + "3 0 1 2 6 0 0 1 0 1 0.75\n");
  EXPECT_THAT(textured.primitives[0].uvs[0], are_near<glm::vec2>({{0, 1}, {1, 1}, {1, 0.25}}));
  EXPECT_EQ(textured.pictures.at(textured.materials[0].base_color_texture.value().picture).at(0, 0),
            image::rgba(1, 2, 3));
}

TEST_F(Ply, RefusesBadIndicesAndFalseCounts) {
  EXPECT_THAT(loading("a.ply", ply_header("ascii", 4, one_face) + square_rows + "3 0 1 4\n"),
              is_refused_with("index 4 is past the 4 vertices"));
  EXPECT_THAT(loading("a.ply", ply_header("ascii", 4, one_face) + square_rows + "3 0 1 -1\n"),
              is_refused_with("index -1"));
  EXPECT_THAT(loading("a.ply", ply_header("ascii", 90'000'000, "") + square_rows), is_refused_with("cut short"));
  EXPECT_THAT(loading("a.ply", ply_header("ascii", 2'000'000'000, "") + square_rows), is_refused_with("limit"));
}

TEST_F(Ply, IsRefusedWhereverItIsCut) {
  const std::string binary = exported(square_obj, "obj", "plyb");
  expect_cuts_refused("a.ply", binary, binary.size());
  const std::string text = exported(square_obj, "obj", "ply");
  expect_cuts_refused("a.ply", text, text.size() - 1);
}

const std::string textured_obj =
    "mtllib my lib.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 0.75\nvn 0 0 2\nusemtl paint\nf 1/1/1 2/2/1 "
    "3/3/1\n";

TEST_F(Obj, MaterialIsConverted) {
  folder.write("my lib.mtl", as_from_windows("newmtl paint\nKd 1 0.5 0\nKe 0 0 0.5\nNs 30\nd 0.25\n"));
  const Model model = load("a.obj", textured_obj);
  const Material& material = model.materials[model.primitives[0].material];
  EXPECT_EQ(material.name, "paint");
  EXPECT_THAT(std::vector{material.base_color}, are_near<glm::vec4>({{1, mid_gray, 0, 0.25}}));
  EXPECT_NEAR(material.emissive.b, mid_gray, 1e-5);
  EXPECT_FLOAT_EQ(material.roughness, 0.5);
  EXPECT_EQ(material.metallic, 0);
  EXPECT_EQ(material.alpha_mode, AlphaMode::blend);
  EXPECT_THAT(model.primitives[0].uvs[0], are_near<glm::vec2>({{0, 1}, {1, 1}, {0, 0.25}}));
  EXPECT_THAT(model.primitives[0].normals, Each(glm::vec3(0, 0, 1)));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Obj, FindsTexturesByWindowsPaths) {
  folder.write("maps/wöod grain.png", png_of({image::rgba(9, 8, 7)}));
  folder.write("beside.png", png_of({image::rgba(9, 8, 7)}));
  for (const char* path : {R"(maps\wöod grain.png)", R"(.\maps\Wöod Grain.PNG)", R"(C:\Users\me\beside.png)"}) {
    folder.write("my lib.mtl", fmt::format("newmtl paint\nKd 0 0 0\nmap_Kd {}\n", path));
    const Model model = load("a.obj", textured_obj);
    ASSERT_THAT(model.pictures, SizeIs(1)) << path;
    EXPECT_EQ(model.pictures[0].at(0, 0), image::rgba(9, 8, 7));
    EXPECT_EQ(model.materials[0].base_color, glm::vec4(1));
  }
}

TEST_F(Obj, OpacityMapBecomesAlpha) {
  folder.write("color.png", png_of({image::rgba(9, 8, 7)}));
  folder.write("holes.png", png_of({image::rgba(0, 0, 0), image::rgba(255, 255, 255)}));
  folder.write("my lib.mtl", "newmtl paint\nmap_Kd color.png\nmap_d holes.png\n");
  const Model model = load("a.obj", textured_obj);
  ASSERT_THAT(model.pictures, SizeIs(1));
  EXPECT_THAT(model.pictures[0].pixels, ElementsAre(image::rgba(9, 8, 7, 0), image::rgba(9, 8, 7, 255)));
  EXPECT_EQ(model.materials[0].alpha_mode, AlphaMode::mask);
}

TEST_F(Obj, WhatIsMissingIsAWarning) {
  load("a.obj", textured_obj);
  folder.write("my lib.mtl", "newmtl paint\nmap_Kd gone.png\nmap_Ke bad.png\n");
  folder.write("bad.png", "no picture");
  EXPECT_THAT(load("a.obj", textured_obj).pictures, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.obj: is drawn without the materials of my lib.mtl"),
                                    HasSubstr("gone.png"), HasSubstr("bad.png")));
}

TEST_F(Obj, IsWeldedAndSplitByTopology) {
  const Model model = load("a.obj", square_obj + "l 1 3\n");
  ASSERT_THAT(model.primitives, SizeIs(2));
  EXPECT_EQ(model.primitives[0].topology, Topology::lines);
  EXPECT_THAT(model.primitives[1].positions, SizeIs(4));
  EXPECT_THAT(model.primitives[1].normals, IsEmpty());
}

TEST_F(Obj, VertexColorsAreLinear) {
  const Model model = load("a.obj", "v 0 0 0 0.5 0 1\nv 1 0 0 0.5 0 1\nv 0 1 0 0.5 0 1\nf 1 2 3\n");
  EXPECT_THAT(model.primitives[0].colors, are_near(std::vector(3, glm::vec4(mid_gray, 0, 1, 1))));
  EXPECT_EQ(model.materials[0].base_color, glm::vec4(1));
}

TEST_F(Obj, RefusesBadIndicesNanAndACutLine) {
  EXPECT_THAT(loading("a.obj", square_obj + "f 1 2 5\n"), is_refused_with("a.obj: ", "out of range"));
  EXPECT_THAT(loading("a.obj", replaced(square_obj, "v 1 1", "v 1 nan")), is_refused_with("NaN or infinity"));
  EXPECT_THAT(loading("a.obj", square_obj + "f 1 2"), is_refused_with("cut short"));
}

/// An FBX text file in which node 1 draws the triangle (0, 0, 0), (100, 0, 0), (0, 100, 0), as geometry 2.
struct FbxFile {
  std::string settings = property("UnitScaleFactor", "double", "1");
  std::string node_properties;
  std::string objects;
  std::string connections;
  int node_parent = 0;

  static std::string property(std::string_view name, std::string_view type, std::string_view value) {
    return fmt::format("P: \"{}\", \"{}\", \"\", \"A\",{}\n", name, type, value);
  }

  static std::string array(std::string_view name, std::string_view values) {
    return fmt::format("{}: *{} {{\na: {}\n}}\n", name, std::ranges::count(values, ',') + 1, values);
  }

  void add(std::string_view kind, int id, std::string_view name, std::string_view subkind, std::string_view body = "") {
    objects += fmt::format("{}: {}, \"{}\", \"{}\" {{\n{}}}\n", kind, id, name, subkind, body);
  }

  void add_node(int id, std::string_view name, std::string_view subkind, std::string_view properties) {
    add("Model", id, fmt::format("Model::{}", name), subkind,
        fmt::format("Version: 232\nProperties70: {{\n{}}}\n", properties));
  }

  void link(int child, int parent, std::string_view to = "") {
    connections += to.empty() ? fmt::format("C: \"OO\",{},{}\n", child, parent)
                              : fmt::format("C: \"OP\",{},{},\"{}\"\n", child, parent, to);
  }

  /// Moves one component of an object's property from `from` to `to` in two seconds. Takes the identifiers 90 to 93.
  void animate(int object, std::string_view name, std::string_view component, double from, double to) {
    add("AnimationStack", 90, "AnimStack::walk", "",
        "Properties70: {\n" + property("LocalStop", "KTime", "92372316000") + "}\n");
    add("AnimationLayer", 91, "AnimLayer::base", "");
    add("AnimationCurveNode", 92, "AnimCurveNode::moved", "");
    add("AnimationCurve", 93, "AnimCurve::", "",
        array("KeyTime", "0,92372316000") + array("KeyValueFloat", fmt::format("{},{}", from, to)));
    link(91, 90);
    link(92, 91);
    link(92, object, name);
    link(93, 92, component);
  }

  std::string text() const {
    FbxFile whole = *this;
    whole.add_node(1, "body", "Mesh", node_properties);
    whole.add("Geometry", 2, "Geometry::body", "Mesh",
              array("Vertices", "0,0,0,100,0,0,0,100,0") + array("PolygonVertexIndex", "0,1,-3") + "Layer: 0 {\n}\n");
    whole.link(1, node_parent);
    whole.link(2, 1);
    return fmt::format(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\nProperties70: "
        "{{\n{}}}\n}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        settings, whole.objects, whole.connections);
  }
};

/// The triangle of FbxFile in the binary form, with an embedded texture.
std::string binary_fbx(const std::string& png) {
  struct Record {
    std::string name;
    std::vector<std::string> properties;
    std::vector<Record> children;
  };
  const auto words = [](auto... values) { return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(values)...}); };
  const auto text = [&](const std::string& value) { return "S" + words(value.size()) + value; };
  const auto id = [](std::int64_t value) { return "L" + bytes_of<std::int64_t>({value}); };
  const auto object = [&](const std::string& kind, int number, const std::string& subkind,
                          std::vector<Record> children) {
    return Record{kind, {id(number), text("a" + std::string("\0\1", 2) + kind), text(subkind)}, std::move(children)};
  };
  const auto link = [&](int child, int parent) { return Record{"C", {text("OO"), id(child), id(parent)}}; };
  const Record one_material{"LayerElementMaterial",
                            {"I" + words(0)},
                            {{"MappingInformationType", {text("AllSame")}},
                             {"ReferenceInformationType", {text("IndexToDirect")}},
                             {"Materials", {"i" + words(1, 0, 4, 0)}}}};
  const Record layer{"Layer",
                     {"I" + words(0)},
                     {{"LayerElement", {}, {{"Type", {text(one_material.name)}}, {"TypedIndex", {"I" + words(0)}}}}}};
  const Record picture_name{"RelativeFilename", {text("gone.png")}};
  const std::vector<Record> records = {
      {"FBXHeaderExtension", {}, {{"FBXVersion", {"I" + words(7400)}}}},
      {"Objects",
       {},
       {object("Model", 1, "Mesh", {{"Version", {"I" + words(232)}}}),
        object("Geometry", 2, "Mesh",
               {{"Vertices", {"d" + words(9, 0, 72) + bytes_of<double>({0, 0, 0, 100, 0, 0, 0, 100, 0})}},
                {"PolygonVertexIndex", {"i" + words(3, 0, 12, 0, 1, -3)}},
                one_material,
                layer}),
        object("Material", 3, "", {{"ShadingModel", {text("phong")}}}), object("Texture", 4, "", {picture_name}),
        object("Video", 5, "Clip", {picture_name, {"Content", {"R" + words(png.size()) + png}}})}},
      {"Connections",
       {},
       {link(1, 0), link(2, 1), link(3, 1), link(5, 4), {"C", {text("OP"), id(4), id(3), text("DiffuseColor")}}}}};

  std::string file = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + words(7400);
  const auto write_list = [&](const auto& self, const std::vector<Record>& list) -> void {
    for (const Record& record : list) {
      const std::size_t start = file.size();
      const std::string properties = std::accumulate(record.properties.begin(), record.properties.end(), std::string());
      file += words(0, record.properties.size(), properties.size()) + static_cast<char>(record.name.size()) +
              record.name + properties;
      if (!record.children.empty()) self(self, record.children);
      file.replace(start, 4, words(file.size()));
    }
    file += std::string(13, '\0');
  };
  write_list(write_list, records);
  return file + std::string(20, '\0') + words(0x6A8C5AF8, 0x7ED9F5DE, 0xE30CE9EC, 0x0B298F75);
}

TEST_F(Fbx, BinaryFileBringsItsTexture) {
  const Model model = load("a.fbx", binary_fbx(png_of({image::rgba(1, 2, 3)})));
  EXPECT_THAT(posed_corners(model), are_near({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_EQ(model.pictures.at(model.materials[0].base_color_texture.value().picture).at(0, 0), image::rgba(1, 2, 3));
}

TEST_F(Fbx, IsInMetresWithYUp) {
  FbxFile file;
  EXPECT_THAT(posed_corners(load("a.fbx", as_from_windows(file.text()))), are_near({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}));
  file.settings = FbxFile::property("UnitScaleFactor", "double", "2.54") + FbxFile::property("UpAxis", "int", "2") +
                  FbxFile::property("FrontAxis", "int", "1") + FbxFile::property("FrontAxisSign", "int", "-1");
  EXPECT_THAT(posed_corners(load("a.fbx", file.text())), are_near({{0, 0, 0}, {2.54, 0, 0}, {0, 0, -2.54}}));
}

TEST_F(Fbx, HonorsGeometricOffsets) {
  FbxFile file{.node_properties = FbxFile::property("Lcl Rotation", "Lcl Rotation", "0,0,0") +
                                  FbxFile::property("GeometricTranslation", "Vector3D", "0,0,50")};
  EXPECT_THAT(posed_corners(load("a.fbx", file.text())), are_near({{0, 0, 0.5}, {1, 0, 0.5}, {0, 1, 0.5}}));
  file.animate(1, "Lcl Rotation", "d|X", 60, 120);
  EXPECT_THAT(posed_corners(load("a.fbx", file.text()), 0, 1), are_near({{0, -0.5, 0}, {1, -0.5, 0}, {0, -0.5, 1}}));
}

TEST_F(Fbx, TurnsAboutItsPivot) {
  FbxFile file{.node_properties = FbxFile::property("RotationPivot", "Vector3D", "100,0,0") +
                                  FbxFile::property("Lcl Rotation", "Lcl Rotation", "0,0,0")};
  file.animate(1, "Lcl Rotation", "d|Z", 60, 120);
  EXPECT_THAT(posed_corners(load("a.fbx", file.text()), 0, 1), are_near({{1, -1, 0}, {1, 0, 0}, {0, -1, 0}}));
}

// Mixamo's bones are like this one: an offset and a turn that never change, then an animated turn.
TEST_F(Fbx, SkinFollowsABoneWithAPreRotation) {
  FbxFile file;
  file.add_node(10, "mixamorig:Arm", "LimbNode",
                FbxFile::property("PreRotation", "Vector3D", "0,0,90") +
                    FbxFile::property("RotationActive", "bool", "1") +
                    FbxFile::property("Lcl Translation", "Lcl Translation", "0,50,0") +
                    FbxFile::property("Lcl Rotation", "Lcl Rotation", "0,0,0"));
  file.add("Deformer", 11, "Deformer::skin", "Skin");
  file.add("Deformer", 12, "SubDeformer::arm", "Cluster",
           FbxFile::array("Indexes", "2") + FbxFile::array("Weights", "0.5") +
               FbxFile::array("Transform", "0,-1,0,0,1,0,0,0,0,0,1,0,-50,0,0,1") +
               FbxFile::array("TransformLink", "0,1,0,0,-1,0,0,0,0,0,1,0,0,50,0,1"));
  for (const auto& [child, parent] : {std::pair{10, 0}, {11, 2}, {12, 11}, {10, 12}}) file.link(child, parent);
  file.animate(10, "Lcl Rotation", "d|Z", 60, 120);

  const Model model = load("a.fbx", file.text());
  ASSERT_THAT(model.animations, SizeIs(1));
  EXPECT_EQ(model.animations[0].name, "walk");
  EXPECT_NEAR(model.animations[0].duration_s, 2, 1e-5);
  EXPECT_THAT(posed_corners(model), are_near({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_THAT(posed_corners(model, 0, 1), are_near({{0, 0, 0}, {1, 0, 0}, {-0.5, 0.5, 0}}));
}

TEST_F(Fbx, SkinnedMeshMayLieDeepInTheTree) {
  FbxFile file{.node_parent = 32};
  for (const int id : {30, 31, 32}) {
    file.add_node(id, fmt::format("group{}", id), "Null",
                  FbxFile::property("Lcl Translation", "Lcl Translation", "0,0,100"));
    file.link(id, id == 30 ? 0 : id - 1);
  }
  file.add_node(10, "bone", "LimbNode", "");
  file.add("Deformer", 11, "Deformer::skin", "Skin");
  file.add("Deformer", 12, "SubDeformer::bone", "Cluster",
           FbxFile::array("Indexes", "0,1,2") + FbxFile::array("Weights", "1,1,1") +
               FbxFile::array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,300,1") +
               FbxFile::array("TransformLink", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"));
  for (const auto& [child, parent] : {std::pair{10, 0}, {11, 2}, {12, 11}, {10, 12}}) file.link(child, parent);
  EXPECT_THAT(posed_corners(load("a.fbx", file.text())), are_near({{0, 0, 3}, {1, 0, 3}, {0, 1, 3}}));
}

TEST_F(Fbx, MorphsOverTime) {
  FbxFile file;
  file.add("Deformer", 20, "Deformer::face", "BlendShape");
  file.add("Deformer", 21, "SubDeformer::smile", "BlendShapeChannel",
           "DeformPercent: 0\n" + FbxFile::array("FullWeights", "100"));
  file.add("Geometry", 22, "Geometry::smile", "Shape",
           FbxFile::array("Indexes", "1") + FbxFile::array("Vertices", "0,0,100") + FbxFile::array("Normals", "0,0,0"));
  for (const auto& [child, parent] : {std::pair{20, 2}, {21, 20}, {22, 21}}) file.link(child, parent);
  file.animate(21, "DeformPercent", "d|DeformPercent", 0, 100);

  const Model model = load("a.fbx", file.text());
  EXPECT_THAT(posed_corners(model), are_near({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_THAT(posed_corners(model, 0, 0.5), are_near({{0, 0, 0}, {1, 0, 0.25}, {0, 1, 0}}));
}

TEST_F(Fbx, RefusesCyclesAndDeepNesting) {
  FbxFile cycle;
  cycle.add_node(10, "child", "Null", "");
  cycle.link(10, 1);
  cycle.link(1, 10);
  EXPECT_THAT(loading("a.fbx", cycle.text()), is_refused_with("cycle"));
  FbxFile deep;
  for (int i = 0; i < 200; ++i) deep.objects = "A: {\n" + deep.objects + "}\n";
  EXPECT_THAT(loading("a.fbx", deep.text()), is_refused_with("limit of 128 levels"));
}

TEST_F(Fbx, IsRefusedWhereverItIsCut) {
  const std::string text = FbxFile().text();
  expect_cuts_refused("a.fbx", text, text.size() - 1);
  const std::string binary = binary_fbx(png_of({0}));
  expect_cuts_refused("a.fbx", binary, binary.size());
}

}  // namespace
}  // namespace frusta::model
