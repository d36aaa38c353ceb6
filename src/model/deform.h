#pragma once

#include <cstdint>
#include <vector>

#include "core/bytes.h"
#include "model/model.h"
#include "model/pose.h"

namespace frusta::model {

/// One primitive as one node draws it.
struct Part {
  std::uint32_t node = 0;
  std::uint32_t primitive = 0;
};

/// In the order of the nodes.
std::vector<Part> parts_of(const Model& model);

/// Whether joints move the part, instead of its node.
bool is_skinned(const Model& model, Part part);

/// Whether the part is skinned or has morph targets, so that deform() gives its vertices.
bool is_deformed(const Model& model, Part part);

/// Places the part's vertices: those from deform() if it is deformed, else the primitive's own. As for any
/// matrix, a negative determinant turns the winding; a skinned part gets one where most of its joints mirror it.
glm::dmat4 model_from_part(const Model& model, const Pose& pose, Part part);

/// Sixteen bytes an element, so that one vector instruction writes each. A list is empty if the primitive's is.
struct DeformedVertices {
  /// w is 1.
  core::Buffer<glm::vec4> positions;
  /// Not of unit length; w means nothing.
  core::Buffer<glm::vec4> normals;
  core::Buffer<glm::vec4> tangents;
};

/// Morphs, then skins, the part's first `vertex_count` vertices. A vertex gets the same bits whatever the count.
void deform(const Model& model, const Pose& pose, Part part, std::uint32_t vertex_count, DeformedVertices& out);

/// The most by which deform() lengthens a distance on the part: what turns a level's error into deformed units.
double deform_scale(const Model& model, const Pose& pose, Part part);

}  // namespace frusta::model
