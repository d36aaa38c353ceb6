#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace frusta::roles {

inline constexpr std::string_view run_name = "run.h5";
inline constexpr std::string_view report_name = "report.html";
inline constexpr std::string_view video_name = "video.mp4";

/// Such as "frame_00012.png".
std::string picture_name(std::string_view kind, std::uint32_t number, std::string_view extension);

/// Throws InputError if the path is no folder and cannot become one, or holds results that may not be replaced.
void check_results_folder(const std::filesystem::path& folder, bool force);

/// Makes the folder, and removes another run's results so that none is taken for this one's. Other files stay.
void clear_results_folder(const std::filesystem::path& folder);

}  // namespace frusta::roles
