#pragma once

#include <filesystem>

#include "core/bytes.h"
#include "model/formats/draft.h"

/// Each reader fills an empty draft from a file's contents. The files that it names are found from its `path`.
namespace frusta::model::formats {

/// Text or binary, whatever the file is called; VRM too.
void read_gltf(core::ByteSpan file, const std::filesystem::path& path, Draft& draft);
/// The same, for a file that may name no other. It also reads a VRM file's human bones.
void read_lone_gltf(core::ByteSpan file, Draft& draft);
void read_fbx(core::ByteSpan file, const std::filesystem::path& path, Draft& draft);
void read_obj(core::ByteSpan file, const std::filesystem::path& path, Draft& draft);
void read_ply(core::ByteSpan file, const std::filesystem::path& path, Draft& draft);
void read_stl(core::ByteSpan file, const std::filesystem::path& path, Draft& draft);

}  // namespace frusta::model::formats
