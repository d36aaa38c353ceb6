#pragma once

#include <cstdint>
#include <string_view>

#include "avatar/child.h"
#include "avatar/gait.h"
#include "core/bytes.h"
#include "model/pose.h"
#include "scene/actor.h"

namespace frusta::avatar {

/// The figure of a client that brought none. Like every avatar it stands on the origin, facing +Z.
scene::Actor default_avatar(std::uint32_t variant, scene::Levels levels);

/// Parses a client's GLB or VRM in a child process with limits on time and memory, scales it to human height, and gives
/// it the animations "idle" and "walk". It blocks until then. Throws an InputError, fit for the sender to read.
core::Bytes convert_upload(core::ByteSpan file, scene::Levels levels, const ChildLimits& limits = {});

/// The child process of convert_upload() is the running program with this as its first and only argument. Its main()
/// must then return run_upload_child() before it starts MPI or any thread.
inline constexpr std::string_view upload_child_argument = "--upload-child";
int run_upload_child();

/// Takes what convert_upload() gave, on any rank.
scene::Actor uploaded_avatar(core::ByteSpan converted);

/// Blends the animations "idle" and "walk", as far as the actor has them. Its `speed` applies to the walk alone.
model::Pose pose_of(const scene::Actor& actor, const Gait& gait, double scene_time_s);

/// Holds the actor in any gait at the origin, whichever way it faces.
geometry::Box reach_of(const scene::Actor& actor);

/// Takes an avatar from the origin to its place.
glm::dmat4 world_from_origin(const Gait& gait);

}  // namespace frusta::avatar
