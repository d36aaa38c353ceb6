#include <webp/decode.h>

#include "image/formats/decoders.h"

namespace frusta::image::formats {

Picture<Rgba> decode_webp(core::ByteSpan data) {
  WebPBitstreamFeatures features;
  const VP8StatusCode status = WebPGetFeatures(data.data(), data.size(), &features);
  if (status != VP8_STATUS_OK) refuse("WebP", status == VP8_STATUS_NOT_ENOUGH_DATA ? cut_short : "bad header");
  if (features.has_animation != 0) refuse("WebP", "it is an animation");
  check_size(features.width, features.height);

  Picture<Rgba> picture(features.width, features.height);
  if (WebPDecodeRGBAInto(data.data(), data.size(), reinterpret_cast<std::uint8_t*>(picture.pixels.data()),
                         picture.pixels.size() * sizeof(Rgba), picture.width * int{sizeof(Rgba)}) == nullptr) {
    refuse("WebP", "the data is cut short or corrupt");
  }
  return picture;
}

}  // namespace frusta::image::formats
