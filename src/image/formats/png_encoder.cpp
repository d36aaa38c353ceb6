// PNG for the frame path: one filter for every row, and ISA-L's deflate on batches of rows that stay in the cache.

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "image/write.h"

namespace frusta::image {
namespace {

struct Format {
  std::uint8_t bit_depth;
  std::uint8_t color_type;
  std::size_t pixel_bytes;
};
constexpr Format gray16{16, 0, 2};
constexpr Format rgb8{8, 2, 3};
constexpr Format rgba8{8, 6, 4};

constexpr std::size_t batch_bytes = 128 << 10;

void append_big_endian(core::Bytes& out, std::uint32_t value) { core::append(out, __builtin_bswap32(value)); }

/// Appends a chunk whose data `append_data` appends.
void append_chunk(core::Bytes& png, std::string_view type, auto append_data) {
  const std::size_t length_at = png.size();
  append_big_endian(png, 0);
  core::append_bytes(png, type.data(), type.size());
  append_data();
  const std::size_t checked_bytes = png.size() - length_at - 4;
  const std::uint32_t length = __builtin_bswap32(checked_bytes - type.size());
  std::memcpy(&png[length_at], &length, sizeof length);
  append_big_endian(png, crc32_gzip_refl(0, &png[length_at + 4], checked_bytes));
}

/// Appends a zlib stream to a vector, a piece at a time.
class Deflater {
 public:
  explicit Deflater(core::Bytes& out) : out_(out) {
    isal_deflate_init(stream_.get());
    stream_->gzip_flag = IGZIP_ZLIB;
    stream_->level = 1;
    stream_->level_buf = workspace_.data();
    stream_->level_buf_size = workspace_.size();
  }

  void add(std::span<std::uint8_t> piece, bool is_last) {
    // When ISA-L's main loop starts a stream, it lets a pointer's bits into its hash table, and the output then
    // depends on where memory lies. A head too short for that loop, flushed by itself, starts the stream instead.
    constexpr std::size_t head_bytes = 12;
    if (stream_->total_in == 0 && piece.size() > head_bytes) {
      compress(piece.first(head_bytes), SYNC_FLUSH, false);
      piece = piece.subspan(head_bytes);
    }
    compress(piece, NO_FLUSH, is_last);
  }

 private:
  void compress(std::span<std::uint8_t> piece, std::uint16_t flush, bool is_last) {
    stream_->flush = flush;
    stream_->next_in = piece.data();
    stream_->avail_in = piece.size();
    stream_->end_of_stream = is_last ? 1 : 0;
    do {
      out_.resize(out_.size() + batch_bytes);
      stream_->next_out = &out_[out_.size() - batch_bytes];
      stream_->avail_out = batch_bytes;
      if (isal_deflate(stream_.get()) != COMP_OK) throw core::Error("cannot compress a PNG picture");
      out_.resize(out_.size() - stream_->avail_out);
    } while (is_last ? stream_->internal_state.state != ZSTATE_END : stream_->avail_in != 0);
  }

  core::Bytes& out_;
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  core::Bytes workspace_ = core::Bytes(ISAL_DEF_LVL1_MEDIUM);
};

/// Writes the filter's number, then each byte's difference from the one above it.
void filter_row(const std::uint8_t* row, const std::uint8_t* above, std::size_t size, std::uint8_t* __restrict out) {
  constexpr std::uint8_t up_filter = 2;
  *out++ = up_filter;
  for (std::size_t i = 0; i < size; ++i) out[i] = row[i] - above[i];
}

/// `pack_row` turns a row of pixels into the file's samples. It may write one byte past them.
template <class Pixel>
void append_pixels(core::Bytes& png, const Picture<Pixel>& picture, std::size_t row_bytes, auto pack_row) {
  core::Bytes row(row_bytes + 1);
  core::Bytes above(row_bytes + 1, 0);
  core::Bytes batch(batch_bytes + row_bytes + 1);
  std::size_t used = 0;
  Deflater deflater(png);
  for (int y = 0; y < picture.height; ++y) {
    pack_row(picture.row(y), row.data());
    filter_row(row.data(), above.data(), row_bytes, &batch[used]);
    std::swap(row, above);
    used += row_bytes + 1;
    const bool is_last = y + 1 == picture.height;
    if (is_last || used >= batch_bytes) deflater.add({batch.data(), std::exchange(used, 0)}, is_last);
  }
}

template <class Pixel>
core::Bytes encode(const Picture<Pixel>& picture, Format format, auto pack_row) {
  core::Bytes png;
  // Room for most pictures. The pages that are not written to cost nothing.
  png.reserve(picture.pixels.size() * format.pixel_bytes / 2 + 2 * batch_bytes);
  core::append_bytes(png, "\x89PNG\r\n\x1A\n", 8);
  append_chunk(png, "IHDR", [&] {
    append_big_endian(png, picture.width);
    append_big_endian(png, picture.height);
    core::append(png, std::array<std::uint8_t, 5>{format.bit_depth, format.color_type});
  });
  append_chunk(png, "IDAT", [&] { append_pixels(png, picture, picture.width * format.pixel_bytes, pack_row); });
  append_chunk(png, "IEND", [] {});
  return png;
}

void pack_rgba(std::span<const Rgba> row, std::uint8_t* out) { std::memcpy(out, row.data(), row.size_bytes()); }

void pack_rgb(std::span<const Rgba> row, std::uint8_t* out) {
  // Each pixel's alpha is overwritten by the next pixel's red.
#pragma GCC unroll 8
  for (std::size_t x = 0; x < row.size(); ++x) std::memcpy(out + 3 * x, &row[x], sizeof(Rgba));
}

void pack_millimetres(std::span<const float> metres, std::uint8_t* out) {
  for (const float distance : metres) {
    const bool fits = distance > 0 && distance < 65.5355F;
    const long millimetres = fits ? std::clamp(std::lrint(distance * 1000), 1L, 65535L) : 0;
    *out++ = millimetres >> 8;
    *out++ = millimetres & 255;
  }
}

}  // namespace

core::Bytes encode_png(const Picture<Rgba>& picture, Alpha alpha) {
  return alpha == Alpha::keep ? encode(picture, rgba8, pack_rgba) : encode(picture, rgb8, pack_rgb);
}

core::Bytes encode_depth_png(const Picture<float>& metres) { return encode(metres, gray16, pack_millimetres); }

}  // namespace frusta::image
