#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "geometry/view.h"
#include "image/picture.h"

namespace frusta::video {

/// The name of the H.264 encoder that opens on this machine. Throws core::Error, with the remedy, if none does.
std::string encoder_name();

/// Writes H.264 in MP4, tagged BT.709. The file takes its name in finish(); until then, destruction removes it.
class Mp4Writer {
 public:
  Mp4Writer(const std::filesystem::path& path, geometry::Size size, double fps, int threads);
  ~Mp4Writer();

  /// A picture with alpha is shown over black.
  void add(const image::Picture<image::Rgba>& picture);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frusta::video
