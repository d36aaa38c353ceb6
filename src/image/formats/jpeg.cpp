// clang-format off: libjpeg's headers need this order.
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <csetjmp>

#include "image/formats/decoders.h"
#include "image/write.h"

namespace frusta::image {
namespace {

/// Encoders write about ten scans. Each costs a pass over the picture, however few bytes it has.
constexpr int max_scans = 500;

/// libjpeg reports an error by a jump to `landing`, so the function that sets it may have no local with a destructor.
struct JpegErrors : jpeg_error_mgr {
  std::jmp_buf landing;
  std::array<char, JMSG_LENGTH_MAX> cause;

  JpegErrors() {
    jpeg_std_error(this);
    error_exit = fail;
    emit_message = on_message;
  }

  static void fail(j_common_ptr jpeg) {
    auto* errors = static_cast<JpegErrors*>(jpeg->err);
    errors->format_message(jpeg, errors->cause.data());
    std::longjmp(errors->landing, 1);
  }

  /// After most warnings libjpeg would make up the missing pixels. These are quirks of encoders that lose none.
  static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                          code == JWRN_EXTRANEOUS_DATA;
    if (level < 0 && !harmless) fail(jpeg);
  }
};

/// JPEG holds the inks inverted: 255 is none.
Rgba from_cmyk(Rgba inks) {
  const auto light = [&](int index) { return (channel(inks, index) * channel(inks, 3) + 127) / 255; };
  return rgba(light(0), light(1), light(2));
}

class JpegDecoder {
 public:
  JpegDecoder() { jpeg_.err = &errors_; }
  JpegDecoder(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  void decode(core::ByteSpan data, Picture<Rgba>& picture) {
    if (setjmp(errors_.landing) != 0) {
      formats::refuse("JPEG", errors_.msg_code == JWRN_JPEG_EOF ? formats::cut_short : errors_.cause.data());
    }
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, data.data(), data.size());
    jpeg_read_header(&jpeg_, TRUE);
    formats::check_size(jpeg_.image_width, jpeg_.image_height);

    if (jpeg_.out_color_space != JCS_CMYK) jpeg_.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&jpeg_);
    picture = Picture<Rgba>(static_cast<int>(jpeg_.output_width), static_cast<int>(jpeg_.output_height));
    for (int y = 0; y < picture.height; ++y) read_row(picture.row(y));
    jpeg_finish_decompress(&jpeg_);
  }

 private:
  void read_row(std::span<Rgba> row) {
    auto* samples = reinterpret_cast<JSAMPROW>(row.data());
    jpeg_read_scanlines(&jpeg_, &samples, 1);
    if (jpeg_.out_color_space != JCS_CMYK) return;
    for (Rgba& pixel : row) pixel = from_cmyk(pixel);
  }

  static void limit_scans(j_common_ptr jpeg) {
    if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number <= max_scans) return;
    auto* errors = static_cast<JpegErrors*>(jpeg->err);
    std::snprintf(errors->cause.data(), errors->cause.size(), "it has more than %d scans", max_scans);
    std::longjmp(errors->landing, 1);
  }

  JpegErrors errors_;
  jpeg_progress_mgr progress_{.progress_monitor = limit_scans};
  jpeg_decompress_struct jpeg_{};
};

/// Lets libjpeg write to the end of a vector.
struct JpegSink : jpeg_destination_mgr {
  core::Bytes bytes;

  JpegSink() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr jpeg) { grow(jpeg); };
    empty_output_buffer = grow;
    term_destination = [](j_compress_ptr jpeg) {
      auto* sink = static_cast<JpegSink*>(jpeg->dest);
      sink->bytes.resize(sink->bytes.size() - sink->free_in_buffer);
    };
  }

  static boolean grow(j_compress_ptr jpeg) {
    auto* sink = static_cast<JpegSink*>(jpeg->dest);
    const std::size_t used = sink->bytes.size();
    sink->free_in_buffer = used + (64 << 10);
    sink->bytes.resize(used + sink->free_in_buffer);
    sink->next_output_byte = sink->bytes.data() + used;
    return TRUE;
  }
};

class JpegEncoder {
 public:
  JpegEncoder() { jpeg_.err = &errors_; }
  JpegEncoder(const JpegEncoder&) = delete;
  ~JpegEncoder() { jpeg_destroy_compress(&jpeg_); }

  core::Bytes encode(const Picture<Rgba>& picture, int quality) {
    if (setjmp(errors_.landing) != 0) throw core::Error("cannot encode a JPEG picture: {}", errors_.cause.data());
    jpeg_create_compress(&jpeg_);
    jpeg_.dest = &sink_;
    jpeg_.image_width = picture.width;
    jpeg_.image_height = picture.height;
    jpeg_.input_components = sizeof(Rgba);
    jpeg_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    jpeg_start_compress(&jpeg_, TRUE);
    for (int y = 0; y < picture.height; ++y) {
      auto* samples = reinterpret_cast<JSAMPROW>(const_cast<Rgba*>(picture.row(y).data()));
      jpeg_write_scanlines(&jpeg_, &samples, 1);
    }
    jpeg_finish_compress(&jpeg_);
    return std::move(sink_.bytes);
  }

 private:
  JpegErrors errors_;
  JpegSink sink_;
  jpeg_compress_struct jpeg_{};
};

}  // namespace

Picture<Rgba> formats::decode_jpeg(core::ByteSpan data) {
  Picture<Rgba> picture;
  JpegDecoder().decode(data, picture);
  return picture;
}

core::Bytes encode_jpeg(const Picture<Rgba>& picture, int quality) { return JpegEncoder().encode(picture, quality); }

}  // namespace frusta::image
