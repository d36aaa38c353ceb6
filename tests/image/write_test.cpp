#include "image/write.h"

#include <gmock/gmock.h>
#include <png.h>
#include <rapidcheck.h>

#include <limits>

#include "image/read.h"
#include "support/pictures.h"

namespace frusta::image {
namespace {

using ::testing::ElementsAre;

/// Through libpng's own simple interface, which must find nothing to warn of.
template <class Pixel>
Picture<Pixel> read_with_libpng(core::ByteSpan file, png_uint_32 format) {
  png_image png{.version = PNG_IMAGE_VERSION};
  png_image_begin_read_from_memory(&png, file.data(), file.size());
  png.format = format;
  Picture<Pixel> picture(static_cast<int>(png.width), static_cast<int>(png.height));
  png_image_finish_read(&png, nullptr, picture.pixels.data(), 0, nullptr);
  EXPECT_EQ(png.warning_or_error, 0U) << png.message;
  return picture;
}

bool survives(Picture<Rgba> picture, Alpha alpha) {
  const core::Bytes file = encode_png(picture, alpha);
  for (Rgba& color : picture.pixels) color |= alpha == Alpha::drop ? rgba(0, 0, 0) : 0;
  return read_with_libpng<Rgba>(file, PNG_FORMAT_RGBA) == picture;
}

TEST(Png, KeepsEveryPixelAtAnySize) {
  EXPECT_TRUE(rc::check([](unsigned seed, bool keep) {
    const auto picture = testing::noise_picture(*rc::gen::inRange(1, 70), *rc::gen::inRange(1, 70), seed);
    RC_ASSERT(survives(picture, keep ? Alpha::keep : Alpha::drop));
  }));
}

TEST(Png, KeepsPicturesOfManyBatches) {
  for (const Alpha alpha : {Alpha::drop, Alpha::keep}) {
    EXPECT_TRUE(survives(testing::noise_picture(601, 333), alpha));
    EXPECT_TRUE(survives(testing::noise_picture(max_side, 5), alpha));
    EXPECT_TRUE(survives(testing::flat_picture(2, max_side, 0), alpha));
    EXPECT_TRUE(survives(testing::frame_picture(511), alpha));
  }
}

TEST(Png, CompressesAFrame) {
  EXPECT_LT(encode_png(testing::frame_picture(512), Alpha::drop).size(), 512 * 512 * 3 / 3);
}

TEST(Png, GivesTheSameBytesWhereverItsMemoryLies) {
  // Left to itself, ISA-L codes this picture differently at about one address in 500.
  const Picture<Rgba> picture = testing::flat_picture(20, 4, rgba(20, 40, 60));
  const core::Bytes first = encode_png(picture, Alpha::drop);
  std::vector<core::Bytes> taken(1500);
  for (core::Bytes& block : taken) {
    block.reserve(66'000);
    ASSERT_TRUE(encode_png(picture, Alpha::drop) == first);
  }
}

TEST(DepthPng, HoldsMillimetresAndZeroForWhatDoesNotFit) {
  Picture<float> metres(4, 2);
  metres.pixels = {0, 0.0001F, 1.2346F, 65.535F, 65.537F, -1, std::numeric_limits<float>::infinity(), std::nanf("")};
  EXPECT_THAT(read_with_libpng<std::uint16_t>(encode_depth_png(metres), PNG_FORMAT_LINEAR_Y).pixels,
              ElementsAre(0, 1, 1235, 65535, 0, 0, 0, 0));
}

TEST(Pfm, HasTheBottomRowFirst) {
  Picture<float> picture(1, 2);
  picture.pixels = {1, -2};
  using namespace std::string_view_literals;
  EXPECT_EQ(core::as_text(encode_pfm(picture)), "Pf\n1 2\n-1.0\n\0\0\0\xC0\0\0\x80\x3F"sv);
}

TEST(Jpeg, KeepsColorsAndGrowsWithQuality) {
  const Rgba orange = rgba(230, 120, 20);
  EXPECT_LE(testing::color_distance(decode(encode_jpeg(testing::flat_picture(9, 5, orange), 95), "a").at(8, 4), orange),
            2);

  const Picture<Rgba> noise = testing::noise_picture(500, 400);
  const core::Bytes large = encode_jpeg(noise, 100);
  EXPECT_EQ(decode(large, "a").height, 400);
  EXPECT_GT(large.size(), 2 * encode_jpeg(noise, 50).size());
}

}  // namespace
}  // namespace frusta::image
