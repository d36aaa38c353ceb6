#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "model/formats/draft.h"

/// OBJ, FBX and PLY name other files by paths that were right on their author's machine, and are of use without them.
namespace frusta::model::formats {

/// Tries the path as written, with either kind of slash; then its last part, in any letter case, in the folder that it
/// names, in `folder` and in `folder`/textures.
std::optional<std::filesystem::path> find_loose_file(const std::filesystem::path& folder, std::string_view written);

/// Each warns, and returns nothing, if the picture cannot be had.
std::optional<std::uint32_t> add_loose_picture(Draft& draft, const std::filesystem::path& folder,
                                               std::string_view written);
std::optional<std::uint32_t> add_picture_or_warn(Draft& draft, core::ByteSpan encoded, std::string_view name);

}  // namespace frusta::model::formats
