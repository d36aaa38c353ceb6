#include "image/read.h"

#include <gmock/gmock.h>
#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>

#include <functional>
#include <string>

#include "support/errors.h"
#include "support/files.h"
#include "support/pictures.h"

namespace frusta::image {
namespace {

using namespace std::string_literals;
using testing::color_distance;
using ::testing::ElementsAre;
using testing::is_refused_with;

Picture<Rgba> decoded(std::string_view file) { return decode(core::as_bytes(file), "a.img"); }

struct PngSpec {
  int width = 2;
  int height = 1;
  int bit_depth = 8;
  int color_type = PNG_COLOR_TYPE_RGBA;
  int interlace = PNG_INTERLACE_NONE;
  std::function<void(png_structp, png_infop)> add_chunks = [](png_structp, png_infop) {};
};

std::string png_file(const PngSpec& spec, std::string_view samples) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp png, png_bytep data, std::size_t size) {
    *static_cast<std::string*>(png_get_io_ptr(png)) += core::as_text({data, size});
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, spec.width, spec.height, spec.bit_depth, spec.color_type, spec.interlace, 0, 0);
  spec.add_chunks(png, info);
  png_write_info(png, info);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (int y = 0; y < spec.height; ++y) {
      png_write_row(png, &core::as_bytes(samples)[y * samples.size() / spec.height]);
    }
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

std::string_view samples_of(const Picture<Rgba>& picture) {
  return {reinterpret_cast<const char*>(picture.pixels.data()), picture.pixels.size() * sizeof(Rgba)};
}

/// `picture` holds the samples of `space`, which has four.
std::string jpeg_file(Picture<Rgba> picture, J_COLOR_SPACE space, const std::function<void(j_compress_ptr)>& set_up) {
  jpeg_error_mgr errors;
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &data, &size);
  jpeg.image_width = picture.width;
  jpeg.image_height = picture.height;
  jpeg.input_components = 4;
  jpeg.in_color_space = space;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  set_up(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < picture.height; ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(picture.row(y).data());
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  std::string file(core::as_text({data, size}));
  jpeg_destroy_compress(&jpeg);
  std::free(data);
  return file;
}

void baseline(j_compress_ptr) {}

std::string webp_file(const Picture<Rgba>& picture) {
  std::uint8_t* data = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(core::as_bytes(samples_of(picture)).data(), picture.width,
                                                  picture.height, 4 * picture.width, &data);
  std::string file(core::as_text({data, size}));
  WebPFree(data);
  return file;
}

/// Blue, green and red, with the bottom row first.
std::string bgr_samples(const Picture<Rgba>& picture) {
  std::string samples;
  for (int y = picture.height - 1; y >= 0; --y) {
    for (const Rgba color : picture.row(y)) {
      for (const int index : {2, 1, 0}) samples += static_cast<char>(channel(color, index));
    }
  }
  return samples;
}

template <class... Values>
std::string little_endian(Values... values) {
  core::Bytes bytes;
  (core::append(bytes, values), ...);
  return std::string(core::as_text(bytes));
}

std::string tga_file(const Picture<Rgba>& picture) {
  const auto size = little_endian<std::uint16_t, std::uint16_t>(picture.width, picture.height);
  return "\0\0\2"s + std::string(9, '\0') + size + "\x18\0"s + bgr_samples(picture);
}

/// The width is a multiple of 4, so that rows need no padding.
std::string bmp_file(const Picture<Rgba>& picture) {
  const auto header = little_endian(0, 0, 54, 40, picture.width, picture.height, 24 << 16 | 1, 0, 0, 0, 0, 0, 0);
  return "BM" + header + bgr_samples(picture);
}

Picture<Rgba> ramp() {
  return testing::paint(16, 11, [](int x, int y) { return rgba(40 + 3 * x, 200 - 2 * y, 90 + x + y); });
}

std::vector<std::string> ramp_in_every_format() {
  return {png_file({16, 11}, samples_of(ramp())),
          png_file({.width = 16, .height = 11, .interlace = PNG_INTERLACE_ADAM7}, samples_of(ramp())),
          jpeg_file(ramp(), JCS_EXT_RGBX, baseline),
          jpeg_file(ramp(), JCS_EXT_RGBX, jpeg_simple_progression),
          webp_file(ramp()),
          bmp_file(ramp()),
          tga_file(ramp())};
}

TEST(Decode, GivesThePictureInEveryFormat) {
  const Picture<Rgba> expected = ramp();
  for (const std::string& file : ramp_in_every_format()) {
    const Picture<Rgba> picture = decoded(file);
    ASSERT_EQ(std::pair(picture.width, picture.height), std::pair(16, 11));
    const int tolerance = file.starts_with("\xFF\xD8") ? 4 : 0;
    for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
      ASSERT_LE(color_distance(picture.pixels[i], expected.pixels[i]), tolerance) << file.substr(0, 4) << " at " << i;
    }
  }
}

TEST(Decode, RefusesEveryFormatCutAtEveryLengthInSilence) {
  ::testing::internal::CaptureStderr();
  for (std::string file : ramp_in_every_format()) {
    // A WebP file may end with a byte of padding.
    if (file.starts_with("RIFF")) file.pop_back();
    for (std::size_t size = 0; size < file.size(); ++size) {
      EXPECT_THAT([&] { decoded(file.substr(0, size)); }, is_refused_with("a.img: ")) << file.substr(0, 4) << size;
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Decode, RefusesAPngWithAnyByteChanged) {
  const std::string file = png_file({16, 11}, samples_of(ramp()));
  const std::size_t end_chunk = file.size() - 12;
  for (std::size_t at = 0; at < end_chunk; ++at) {
    std::string changed = file;
    changed[at] ^= 0x10;
    EXPECT_THAT([&] { decoded(changed); }, is_refused_with("a.img: ")) << at;
  }
}

TEST(Decode, RefusesAJpegWhoseScanEndsEarly) {
  std::string file = jpeg_file(testing::noise_picture(32, 32), JCS_EXT_RGBX, baseline);
  file.erase(file.size() - 500, 498);
  EXPECT_THAT([&] { decoded(file); }, is_refused_with("JPEG", "premature end"));
}

TEST(Decode, RefusesASideOverTheLimit) {
  const Picture<Rgba> wide = testing::flat_picture(max_side + 4, 1, 0);
  for (const std::string& file : {png_file({wide.width, 1}, samples_of(wide)), jpeg_file(wide, JCS_EXT_RGBX, baseline),
                                  bmp_file(wide), tga_file(wide)}) {
    EXPECT_THAT([&] { decoded(file); }, is_refused_with("a.img: ", "16388x1", "16384"));
  }
  EXPECT_EQ(decoded(tga_file(testing::flat_picture(max_side, 1, 0))).width, max_side);
}

TEST(Decode, ExpandsGrayPng) {
  EXPECT_THAT(decoded(png_file({.bit_depth = 2, .color_type = PNG_COLOR_TYPE_GRAY}, "\x70")).pixels,
              ElementsAre(rgba(85, 85, 85), rgba(255, 255, 255)));
  EXPECT_THAT(decoded(png_file({.color_type = PNG_COLOR_TYPE_GRAY_ALPHA}, "\1\2\3\4")).pixels,
              ElementsAre(rgba(1, 1, 1, 2), rgba(3, 3, 3, 4)));
}

TEST(Decode, RoundsSixteenBitPng) {
  const PngSpec spec{.width = 1, .bit_depth = 16, .color_type = PNG_COLOR_TYPE_RGB};
  EXPECT_THAT(decoded(png_file(spec, "\xFF\xFF\x80\x80\x00\xFF"s)).pixels, ElementsAre(rgba(255, 128, 1)));
}

TEST(Decode, LooksUpAPaletteWithItsAlpha) {
  const auto add_palette = [](png_structp png, png_infop info) {
    const std::array<png_color, 2> palette{{{10, 20, 30}, {40, 50, 60}}};
    const png_byte first_alpha = 7;
    png_set_PLTE(png, info, palette.data(), 2);
    png_set_tRNS(png, info, &first_alpha, 1, nullptr);
  };
  const PngSpec spec{.bit_depth = 4, .color_type = PNG_COLOR_TYPE_PALETTE, .add_chunks = add_palette};
  EXPECT_THAT(decoded(png_file(spec, "\x10")).pixels, ElementsAre(rgba(40, 50, 60), rgba(10, 20, 30, 7)));
}

TEST(Decode, IgnoresGamma) {
  const PngSpec spec{.width = 1, .add_chunks = [](png_structp png, png_infop info) { png_set_gAMA(png, info, 1.0); }};
  EXPECT_THAT(decoded(png_file(spec, "\x20\x40\x60\x80")).pixels, ElementsAre(rgba(32, 64, 96, 128)));
}

TEST(Decode, ConvertsGrayAndCmykJpeg) {
  const auto as_gray = [](j_compress_ptr jpeg) { jpeg_set_colorspace(jpeg, JCS_GRAYSCALE); };
  EXPECT_EQ(decoded(jpeg_file(testing::flat_picture(3, 3, rgba(90, 90, 90)), JCS_EXT_RGBX, as_gray)).at(2, 2),
            rgba(90, 90, 90));
  EXPECT_EQ(decoded(jpeg_file(testing::flat_picture(3, 3, rgba(255, 100, 0, 51)), JCS_CMYK, baseline)).at(2, 2),
            rgba(51, 20, 0));
}

class Radiance : public ::testing::Test {
 protected:
  Picture<glm::vec3> read(std::string_view file) const { return read_radiance(folder_.write("sky.hdr", file)); }

  const std::string header = "#?RADIANCE\n# A comment\nFORMAT=32-bit_rle_rgbe\n\n";
  /// One row of 8: red and the exponent in one run, green plain, and blue in two runs.
  const std::string runs = "\2\2\0\x08\x88\x80\x08\0\1\2\3\4\5\6\7\x83\x40\x85\x20\x88\x82"s;

 private:
  testing::ScratchFolder folder_;
};

TEST_F(Radiance, ReadsRuns) {
  const auto picture = read(header + "-Y 1 +X 8\n" + runs);
  for (int x = 0; x < 8; ++x) EXPECT_EQ(picture.at(x, 0), glm::vec3(2, x / 64.0, x < 3 ? 1 : 0.5));
}

TEST_F(Radiance, ReadsPlainRowsInEitherDirectionAndStaysFinite) {
  const std::string pixels = "\x80\x40\x20\x81\xFF\xFF\xFF\xFF\x09\x09\x09\0\x80\0\0\x80"s;
  const glm::vec3 brightest(std::ldexp(255.0F, 119));
  EXPECT_THAT(read(header + "-Y 2 +X 2\n" + pixels).pixels,
              ElementsAre(glm::vec3(1, 0.5, 0.25), brightest, glm::vec3(0), glm::vec3(0.5, 0, 0)));
  EXPECT_THAT(read(header + "+Y 2 -X 2\n" + pixels).pixels,
              ElementsAre(glm::vec3(0.5, 0, 0), glm::vec3(0), brightest, glm::vec3(1, 0.5, 0.25)));
}

TEST_F(Radiance, RefusesAFileCutAtEveryLength) {
  const std::string file = header + "-Y 2 +X 8\n" + runs + runs;
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT([&] { read(file.substr(0, size)); }, is_refused_with("sky.hdr: ")) << size;
  }
}

TEST_F(Radiance, RefusesWhatItCannotMean) {
  EXPECT_THAT([&] { read(header + "-Y 1 +X 8\n\2\2\0\x08\x89\1"s); }, is_refused_with("does not fit"));
  EXPECT_THAT([&] { read(header + "-Y 1 +X 8\n\2\2\0\x08\0\0"s); }, is_refused_with("does not fit"));
  EXPECT_THAT([&] { read(header + "-Y 1 +X 9\n" + runs); }, is_refused_with("wrong length"));
  EXPECT_THAT([&] { read(header + "-Y 1 +X 99999\n"); }, is_refused_with("99999x1"));
  EXPECT_THAT([&] { read(header + "+X 8 -Y 1\n"); }, is_refused_with("-Y HEIGHT +X WIDTH"));
  EXPECT_THAT([&] { read("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"); }, is_refused_with("rgbe"));
}

TEST_F(Radiance, LinearizesAnOrdinaryPicture) {
  const glm::vec3 radiance = read(png_file({.width = 1}, "\xFF\x80\0\xFF"s)).at(0, 0);
  EXPECT_FLOAT_EQ(radiance.r, 1);
  EXPECT_NEAR(radiance.g, 0.21586, 1e-5);
  EXPECT_EQ(radiance.b, 0);
}

}  // namespace
}  // namespace frusta::image
