#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "image/formats/decoders.h"

namespace frusta::image::formats {
namespace {

/// stb takes missing bytes for zeros. Reading through this source shows whether it did.
struct Source {
  core::ByteSpan rest;
  /// Where stb reads ahead to, which is its first read. Only there may it get less than it asks for.
  const char* lookahead = nullptr;
  bool ran_out = false;

  core::ByteSpan take(int size) {
    const core::ByteSpan taken = rest.first(std::min<std::size_t>(size, rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  }

  int read(char* out, int size) {
    if (lookahead == nullptr) lookahead = out;
    const core::ByteSpan taken = take(size);
    const int count = static_cast<int>(taken.size());
    ran_out |= count < (out == lookahead ? 1 : size);
    std::ranges::copy(core::as_text(taken), out);
    return count;
  }
};

constexpr stbi_io_callbacks callbacks{
    .read = [](void* source, char* out, int size) { return static_cast<Source*>(source)->read(out, size); },
    .skip = [](void* source, int size) { static_cast<Source*>(source)->take(size); },
    .eof = [](void* source) { return static_cast<int>(static_cast<Source*>(source)->rest.empty()); },
};

struct PixelsDeleter {
  void operator()(stbi_uc* pixels) const { stbi_image_free(pixels); }
};

}  // namespace

Picture<Rgba> decode_bmp_or_tga(core::ByteSpan data) {
  int width = 0;
  int height = 0;
  Source header{data};
  if (stbi_info_from_callbacks(&callbacks, &header, &width, &height, nullptr) == 0) {
    throw core::InputError("not a PNG, JPEG, WebP, BMP or TGA picture");
  }
  check_size(width, std::abs(std::int64_t{height}));  // A BMP whose rows run downwards has a negative height.

  Source source{data};
  const std::unique_ptr<stbi_uc, PixelsDeleter> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, nullptr, sizeof(Rgba)));
  if (source.ran_out || !pixels) {
    refuse(core::as_text(data).starts_with("BM") ? "BMP" : "TGA", source.ran_out ? cut_short : stbi_failure_reason());
  }
  Picture<Rgba> picture(width, height);
  std::memcpy(picture.pixels.data(), pixels.get(), picture.pixels.size() * sizeof(Rgba));
  return picture;
}

}  // namespace frusta::image::formats
