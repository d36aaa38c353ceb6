#include "image/write.h"

namespace frusta::image {

core::Bytes encode_pfm(const Picture<float>& picture) {
  // A negative scale says little-endian. Rows run from the bottom.
  const std::string header = fmt::format("Pf\n{} {}\n-1.0\n", picture.width, picture.height);
  core::Bytes file;
  file.reserve(header.size() + picture.pixels.size() * sizeof(float));
  core::append_bytes(file, header.data(), header.size());
  for (int y = picture.height - 1; y >= 0; --y) {
    core::append_bytes(file, picture.row(y).data(), picture.row(y).size_bytes());
  }
  return file;
}

}  // namespace frusta::image
