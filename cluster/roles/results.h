#pragma once

#include <dirent.h>

#include <cstdint>
#include <filesystem>
#include <memory>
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

/// A job's hold on its folder. It keeps other jobs out while it lasts, where the file system has locks.
class ResultsFolder {
 public:
  /// Makes the folder and checks it. With `force`, removes what another run left, so that none of it is taken for this
  /// one's; other files stay.
  ResultsFolder(const std::filesystem::path& folder, bool force);

 private:
  struct Closer {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  std::unique_ptr<DIR, Closer> locked_;
};

}  // namespace frusta::roles
