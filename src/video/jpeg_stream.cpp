#include "video/jpeg_stream.h"

#include <cmath>

#include "image/write.h"

namespace frusta::video {
namespace {

constexpr int worst_quality = 3;
constexpr int best_quality = 92;

/// A file's size goes with about this power of the scale of its quantization tables.
constexpr double size_exponent = -0.6;

/// libjpeg's meaning of a quality.
double table_scale(int quality) { return quality < 50 ? 50.0 / quality : 2 - quality / 50.0; }

int quality_of(double scale) {
  const double quality = scale > 1 ? 50 / scale : 100 - 50 * scale;
  return std::clamp(static_cast<int>(quality), worst_quality, best_quality);
}

}  // namespace

CodedFrame JpegStream::encode(const image::Picture<image::Rgba>& picture, const RateCap& cap) {
  credit_bits_ = std::min(credit_bits_ + cap.frame_bits, cap.burst_bits);
  // What is left over absorbs the error of the guess.
  const double aim_bits = 0.8 * credit_bits_;
  CodedFrame frame = encode_towards(picture, aim_bits);
  if (8.0 * frame.bytes.size() > cap.burst_bits) frame = encode_towards(picture, aim_bits);
  credit_bits_ = std::max(credit_bits_ - 8.0 * frame.bytes.size(), -cap.frame_bits / 2);
  return frame;
}

CodedFrame JpegStream::encode_towards(const image::Picture<image::Rgba>& picture, double bits) {
  const auto pixels = static_cast<double>(picture.pixels.size());
  const double excess = standard_bits_per_pixel_ * pixels / std::max(bits, 1.0);
  const int quality = quality_of(std::pow(excess, -1 / size_exponent));
  CodedFrame frame{.bytes = image::encode_jpeg(picture, quality), .is_key = true, .is_sharp = quality == best_quality};
  standard_bits_per_pixel_ = 8.0 * frame.bytes.size() / pixels / std::pow(table_scale(quality), size_exponent);
  return frame;
}

}  // namespace frusta::video
