#include <png.h>

#include <csetjmp>
#include <cstring>
#include <new>
#include <string>

#include "image/formats/decoders.h"

namespace frusta::image::formats {
namespace {

class PngDecoder {
 public:
  explicit PngDecoder(core::ByteSpan data)
      : rest_(data),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, read);
  }
  PngDecoder(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// libpng reports an error by a jump back to here, so no local may have a destructor.
  void decode(Picture<Rgba>& picture) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse("PNG", cause_);
    // Skips every chunk that does not hold pixels, and with them gamma and color profiles.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png_, info_);
    const png_uint_32 width = png_get_image_width(png_, info_);
    const png_uint_32 height = png_get_image_height(png_, info_);
    check_size(width, height);

    const int passes = ask_for_rgba();
    picture = Picture<Rgba>(static_cast<int>(width), static_cast<int>(height));
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < picture.height; ++y) {
        png_read_row(png_, reinterpret_cast<png_bytep>(picture.row(y).data()), nullptr);
      }
    }
    png_read_end(png_, nullptr);
  }

 private:
  /// Returns the number of passes over the rows.
  int ask_for_rgba() {
    png_set_expand(png_);
    png_set_scale_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 255, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return passes;
  }

  static void read(png_structp png, png_bytep out, std::size_t size) {
    core::ByteSpan& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, cut_short);
    std::memcpy(out, rest.data(), size);
    rest = rest.subspan(size);
  }

  static void fail(png_structp png, png_const_charp cause) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->cause_ = cause;
    png_longjmp(png, 1);
  }

  core::ByteSpan rest_;
  std::string cause_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Picture<Rgba> decode_png(core::ByteSpan data) {
  Picture<Rgba> picture;
  PngDecoder(data).decode(picture);
  return picture;
}

}  // namespace frusta::image::formats
