#pragma once

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include "model/gltf_file.h"
#include "model/posed.h"

namespace frusta::avatar {

enum class Naming { mixamo, vrm0, vrm1 };

/// How a generated humanoid differs from the built-in figure.
struct Making {
  Naming naming = Naming::mixamo;
  std::string prefix;
  /// 0 is a T.
  double arm_droop_rad = 0;
  bool has_optional_bones = true;
  /// Of the armature, whose joints are in centimetres.
  glm::dmat4 placed = glm::scale(glm::dmat4(1), glm::dvec3(0.01));
  /// Scrambles the bones' axes.
  std::uint32_t seed = 0;
};

struct PuppetJoint {
  std::string mixamo;
  std::string vrm;
  int parent;
  /// Standing, facing +Z.
  glm::dvec3 at_cm;
};

/// Short legs that are spread and bent, and long arms.
inline std::vector<PuppetJoint> puppet_joints(const Making& making) {
  std::vector<PuppetJoint> joints;
  const auto add = [&](const std::string& mixamo, const std::string& vrm, int parent, glm::dvec3 at,
                       bool optional = false) {
    if (optional && !making.has_optional_bones) return parent;
    joints.push_back({mixamo, vrm, parent, at});
    return static_cast<int>(joints.size()) - 1;
  };
  const int hips = add("Hips", "hips", -1, {0, 64, 0});
  const int spine = add("Spine", "spine", hips, {0, 75, 1});
  const int chest = add("Spine2", "upperChest", add("Spine1", "chest", spine, {0, 90, 2}, true), {0, 105, 0}, true);
  add("Head", "head", add("Neck", "neck", chest, {0, 120, -1}, true), {0, 130, 2});
  for (const double x : {1, -1}) {
    const std::string big = x > 0 ? "Left" : "Right";
    const std::string small = x > 0 ? "left" : "right";
    int at = add(big + "UpLeg", small + "UpperLeg", hips, {9 * x, 60, 0});
    at = add(big + "Leg", small + "LowerLeg", at, {12 * x, 32, 2});
    at = add(big + "Foot", small + "Foot", at, {15 * x, 5, -1});
    add(big + "ToeBase", small + "Toes", at, {15 * x, 1, 7}, true);

    const glm::dvec3 shoulder(18 * x, 115, 0);
    const glm::dvec3 out(x * std::cos(making.arm_droop_rad), -std::sin(making.arm_droop_rad), 0);
    at = add(big + "Shoulder", small + "Shoulder", chest, {4 * x, 116, 0}, true);
    at = add(big + "Arm", small + "UpperArm", at, shoulder);
    at = add(big + "Twist", "", at, shoulder + 15.0 * out, true);
    at = add(big + "ForeArm", small + "LowerArm", at, shoulder + 30.0 * out);
    add(big + "Hand", small + "Hand", at, shoulder + 58.0 * out + glm::dvec3(0, 0, 4));
  }
  return joints;
}

/// Joint `i` alone moves triangle `i`: from the joint, 1 cm ahead, and 1 cm up. The file lists children first.
inline testing::GltfFile puppet_file(const Making& making) {
  const std::vector<PuppetJoint> joints = puppet_joints(making);
  const int count = static_cast<int>(joints.size());
  const auto node_of = [&](int joint) { return count - joint; };
  testing::GltfFile file;
  nlohmann::json& json = file.json;
  model::Random random(making.seed);
  std::vector<glm::dmat4> frames;
  std::vector<float> positions, weights, inverse_binds;
  std::vector<std::uint8_t> influences;
  for (int i = 0; const PuppetJoint& joint : joints) {
    frames.push_back(glm::translate(glm::dmat4(1), joint.at_cm) * glm::mat4_cast(random.rotation()));
    const glm::dmat4 local = joint.parent < 0 ? frames[i] : glm::inverse(frames[joint.parent]) * frames[i];
    const glm::dquat turn = glm::quat_cast(local);
    nlohmann::json& node = json["nodes"][node_of(i)];
    if (i % 3 == 0) {
      node["matrix"] = std::vector(glm::value_ptr(local), glm::value_ptr(local) + 16);
    } else {
      node = {{"translation", {local[3].x, local[3].y, local[3].z}}, {"rotation", {turn.x, turn.y, turn.z, turn.w}}};
    }
    json["nodes"][node_of(joint.parent)]["children"].push_back(node_of(i));
    if (making.naming == Naming::mixamo) {
      json["nodes"][node_of(i)]["name"] = making.prefix + joint.mixamo;
    } else if (making.naming == Naming::vrm0) {
      json["extensions"]["VRM"]["humanoid"]["humanBones"].push_back({{"bone", joint.vrm}, {"node", node_of(i)}});
    } else {
      json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"][joint.vrm]["node"] = node_of(i);
    }

    json["skins"][0]["joints"].push_back(node_of(i));
    const glm::mat4 inverse_bind(glm::inverse(frames[i]));
    inverse_binds.insert(inverse_binds.end(), glm::value_ptr(inverse_bind), glm::value_ptr(inverse_bind) + 16);
    for (const glm::dvec3 offset : {glm::dvec3(0), glm::dvec3(0, 0, 1), glm::dvec3(0, 1, 0)}) {
      const glm::vec3 corner(joint.at_cm + offset);
      positions.insert(positions.end(), {corner.x, corner.y, corner.z});
      weights.insert(weights.end(), {1, 0, 0, 0});
      influences.insert(influences.end(), {static_cast<std::uint8_t>(i), 0, 0, 0});
    }
    ++i;
  }
  json["nodes"][node_of(-1)]["matrix"] = std::vector(glm::value_ptr(making.placed), glm::value_ptr(making.placed) + 16);
  json["nodes"][0] = {{"name", "Head"}, {"mesh", 0}, {"skin", 0}};
  json["scenes"][0]["nodes"].push_back(node_of(-1));
  const int matrices = file.accessor("MAT4", inverse_binds);
  json["skins"][0]["inverseBindMatrices"] = matrices;
  file.attribute("POSITION", "VEC3", positions);
  file.attribute("WEIGHTS_0", "VEC4", weights);
  file.attribute("JOINTS_0", "VEC4", influences);
  return file;
}

}  // namespace frusta::avatar
