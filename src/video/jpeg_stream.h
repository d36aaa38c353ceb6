#pragma once

#include <limits>

#include "video/rate_cap.h"
#include "video/stream.h"

namespace frusta::video {

/// Codes each picture as a JPEG file, at the quality that the cap is expected to allow.
class JpegStream {
 public:
  CodedFrame encode(const image::Picture<image::Rgba>& picture, const RateCap& cap);

 private:
  CodedFrame encode_towards(const image::Picture<image::Rgba>& picture, double bits);

  double credit_bits_ = std::numeric_limits<double>::infinity();
  /// What a pixel of the last picture would take with the standard's own tables.
  double standard_bits_per_pixel_ = 0;
};

}  // namespace frusta::video
