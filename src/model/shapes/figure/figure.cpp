#include "model/shapes/figure/figure.h"

#include "model/shapes/figure/body.h"
#include "model/shapes/figure/looks.h"
#include "model/shapes/figure/motion.h"
#include "model/shapes/figure/paint.h"
#include "model/shapes/figure/skeleton.h"

namespace frusta::model::figure {
namespace {

/// Node 0 draws the figure and gives it its height; joint `i` is node `i + 1`.
void add_nodes(Model& model, const Skeleton& skeleton, const Build& build) {
  model.nodes.push_back({.name = "Figure", .rest = {.scale = glm::dvec3(build.scale)}, .primitives = {0}, .skin = 0});
  Skin& skin = model.skins.emplace_back();
  for (const Bone& bone : skeleton) {
    const glm::dvec3 position(bone.position);
    const glm::dvec3 parent_position(bone.parent ? skeleton[*bone.parent].position : glm::vec3(0));
    skin.joints.push_back(model.nodes.size());
    skin.joint_from_mesh.emplace_back(1)[3] = glm::dvec4(-position, 1);
    model.nodes.push_back({.name = bone.name,
                           .parent = bone.parent ? skin.joints[*bone.parent] : 0,
                           .rest = {.translation = position - parent_position}});
  }
}

}  // namespace

Model make_figure(std::uint32_t triangles, std::uint32_t variant) {
  const Looks looks = looks_of(variant);
  const Skeleton skeleton = skeleton_of(looks.build);

  Model model;
  add_nodes(model, skeleton, looks.build);
  model.primitives.push_back(loft(body_of(looks, skeleton), triangles));
  model.pictures.push_back(paint(looks));
  model.materials.push_back({.name = "figure",
                             .metallic = 0,
                             .roughness = 0.7F,
                             .base_color_texture = Texture{.sampler = {Wrap::clamp, Wrap::clamp}}});
  model.animations.push_back(walk(skeleton, looks.gait, model.skins[0]));
  model.animations.push_back(idle(skeleton, looks.gait, model.skins[0]));
  return model;
}

}  // namespace frusta::model::figure
