#pragma once

#include <string>

#include "image/picture.h"

namespace frusta::report {

/// The picture as a `data:` URL: JPEG if it is opaque, and PNG if it is not.
std::string data_url(const image::Picture<image::Rgba>& picture);

}  // namespace frusta::report
