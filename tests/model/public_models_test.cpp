#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

#include "loading.h"

namespace frusta::model {
namespace {

class PublicModels : public testing::WithPublicData {
 protected:
  Model load(const std::string& name) {
    std::vector<std::string> warnings;
    Model model = model::load(data / "gltf" / name, warnings);
    EXPECT_THAT(warnings, ::testing::IsEmpty());
    return model;
  }
};

/// How far a corner of `from` can be from the nearest of `to`. Compression reorders them.
float farthest_stray(const std::vector<glm::vec3>& from, std::vector<glm::vec3> to, float reach) {
  const auto x = [](const glm::vec3& point) { return point.x; };
  std::ranges::sort(to, {}, x);
  float farthest = 0;
  for (const glm::vec3& point : from) {
    float nearest = std::numeric_limits<float>::infinity();
    for (auto other = std::ranges::lower_bound(to, point.x - reach, {}, x);
         other != to.end() && other->x <= point.x + reach; ++other) {
      nearest = std::min(nearest, glm::distance(point, *other));
    }
    farthest = std::max(farthest, nearest);
  }
  return farthest;
}

TEST_F(PublicModels, AgreeWithTheirFacts) {
  std::ifstream facts(data / "gltf/facts.tsv");
  std::string line;
  std::getline(facts, line);
  int files = 0;
  for (; std::getline(facts, line); ++files) {
    const std::string name = line.substr(0, line.find('\t'));
    std::array<std::size_t, 6> expected{};
    std::istringstream columns(line.substr(name.size()));
    for (std::size_t& column : expected) columns >> column;

    const Model model = load(name);
    std::array<std::size_t, 6> found{0, 0, 0, model.skins.size(), model.animations.size(), 0};
    for (const Primitive& primitive : model.primitives) {
      found[0] += primitive.indices.size() / 3;
      found[5] = std::max(found[5], primitive.morph_targets.size());
    }
    for (const Part part : parts_of(model)) found[1] += model.primitives[part.primitive].indices.size() / 3;
    for (const Skin& skin : model.skins) found[2] = std::max(found[2], skin.joints.size());
    EXPECT_EQ(found, expected) << name;
  }
  EXPECT_GT(files, 0);
}

TEST_F(PublicModels, CompressedOnesMoveAsTheirPlainTwinsDo) {
  struct Twins {
    const char* plain;
    const char* compressed;
    float tolerance;
  };
  for (const auto& [plain, compressed, tolerance] :
       {Twins{"CesiumMan/glTF-Binary/CesiumMan.glb", "CesiumMan/glTF-Draco/CesiumMan.gltf", 0.003F},
        Twins{"Fox/glTF/Fox.gltf", "Fox/meshopt/Fox.glb", 0.5F},  // The fox is 155 long.
        Twins{"AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
              "AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf", 0.01F}}) {
    const std::vector<glm::vec3> expected = testing::posed_corners(load(plain), 0, 0.7);
    const std::vector<glm::vec3> found = testing::posed_corners(load(compressed), 0, 0.7);
    EXPECT_LE(farthest_stray(expected, found, tolerance), tolerance) << compressed;
    EXPECT_LE(farthest_stray(found, expected, tolerance), tolerance) << compressed;
  }
}

}  // namespace
}  // namespace frusta::model
