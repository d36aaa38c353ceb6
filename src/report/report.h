#pragma once

#include <filesystem>

#include "image/picture.h"

namespace frusta::report {

/// Writes one self-contained page about the run in `run_file`, with one of its frames.
void write_report(const std::filesystem::path& run_file, const image::Picture<image::Rgba>& frame,
                  const std::filesystem::path& page);

}  // namespace frusta::report
