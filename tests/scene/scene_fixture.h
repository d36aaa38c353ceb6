#pragma once

#include <gmock/gmock.h>
#include <glm/geometric.hpp>

#include <string_view>

#include "scene/scene.h"
#include "support/errors.h"
#include "support/files.h"

namespace frusta::scene {

/// Matches a point within a millionth of (x, y, z).
MATCHER_P3(IsAt, x, y, z, "") {
  *result_listener << "which is " << arg.x << ", " << arg.y << ", " << arg.z;
  return glm::distance(glm::dvec3(arg), glm::dvec3(x, y, z)) < 1e-6;
}

class SceneFixture : public ::testing::Test {
 protected:
  Scene read(std::string_view text) const { return read_scene(folder.write("s.toml", text)); }

  testing::ScratchFolder folder;
};

}  // namespace frusta::scene
