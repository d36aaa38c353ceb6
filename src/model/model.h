#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_precision.hpp>
#include <glm/mat4x4.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "image/picture.h"
#include "model/material.h"

namespace frusta::model {

/// Strips, fans and loops are turned into lists when a file is read.
enum class Topology : std::uint8_t { points, lines, triangles };

/// Up to four joints that move a vertex, as indices into its skin's joints.
struct Influence {
  glm::u16vec4 joints{0};
  glm::vec4 weights{0};
};

/// Displacements at weight 1. Each list is empty, or has an element for every vertex.
struct MorphTarget {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec3> tangents;
};

/// A coarser version of a primitive, on the first `vertex_count` of its vertices.
struct Level {
  std::vector<std::uint32_t> indices;
  std::uint32_t vertex_count = 0;
  /// How far it strays from the whole primitive, in the units of the positions.
  float error = 0;
};

/// Geometry of one material. Each attribute is empty, or has an element for every position. Front faces run
/// counter-clockwise. Triangles without normals are shaded flat; points and lines without them are unlit.
struct Primitive {
  Topology topology = Topology::triangles;
  std::uint32_t material = 0;
  /// Never empty.
  std::vector<std::uint32_t> indices;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  /// w is the bitangent's sign. Without them, a normal texture's frame follows from the texture coordinates.
  std::vector<glm::vec4> tangents;
  std::array<std::vector<glm::vec2>, 2> uvs;
  /// Linear.
  std::vector<glm::vec4> colors;
  /// One list for each set of four joints. Over all sets, a vertex's weights are not negative and sum to 1.
  std::vector<std::vector<Influence>> influences;
  std::vector<MorphTarget> morph_targets;
  /// Ever coarser; empty until add_levels() is called.
  std::vector<Level> levels;
};

struct Transform {
  glm::dvec3 translation{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};
};

struct Node {
  std::string name;
  /// Comes before this node in the model's list.
  std::optional<std::uint32_t> parent;
  Transform rest;
  /// Stands in for `rest` in a node that is never animated.
  std::optional<glm::dmat4> matrix;
  /// What is drawn here. Several nodes may draw one primitive.
  std::vector<std::uint32_t> primitives;
  /// Moves those of the primitives that have influences; the node's own transform then does not apply to them.
  std::optional<std::uint32_t> skin;
  /// At least one for each morph target of each primitive.
  std::vector<float> morph_weights;
};

struct Skin {
  /// Nodes.
  std::vector<std::uint32_t> joints;
  /// The inverse bind matrix of each joint.
  std::vector<glm::dmat4> joint_from_mesh;
};

enum class Property : std::uint8_t { translation, rotation, scale, morph_weights };
enum class Interpolation : std::uint8_t { step, linear, cubic_spline };

struct Channel {
  std::uint32_t node = 0;
  Property property = Property::translation;
  Interpolation interpolation = Interpolation::linear;
  /// Not empty, and never falling.
  std::vector<float> times_s;
  /// For each time: 3 numbers, a quaternion as x, y, z, w, or all the node's morph weights. A cubic spline has three
  /// such values for each time: in-tangent, value, out-tangent.
  std::vector<float> values;
};

struct Animation {
  std::string name;
  std::vector<Channel> channels;
  /// The last time of any channel.
  double duration_s = 0;
};

/// Something to draw, in metres, with Y up, facing +Z. Every index in it is in range and every number finite.
struct Model {
  std::vector<Node> nodes;
  std::vector<Primitive> primitives;
  std::vector<Material> materials;
  std::vector<image::Picture<image::Rgba>> pictures;
  std::vector<Skin> skins;
  std::vector<Animation> animations;
};

}  // namespace frusta::model
