#include "model/formats/loose_files.h"

#include <algorithm>
#include <utility>

#include "image/read.h"
#include "model/formats/words.h"

namespace frusta::model::formats {

namespace fs = std::filesystem;

std::optional<fs::path> find_loose_file(const fs::path& folder, std::string_view written) {
  std::string text(written);
  std::erase(text, '"');
  std::ranges::replace(text, '\\', '/');
  const fs::path here = folder.empty() ? "." : folder;
  fs::path named = here / text;
  std::error_code error;
  if (fs::is_regular_file(named, error)) return named;

  const std::string name = named.filename();
  for (const fs::path& place : {named.parent_path(), here, here / "textures"}) {
    std::optional<fs::path> found;  // The least, so that every rank finds the same.
    for (fs::directory_iterator entry(place, error); entry != fs::directory_iterator(); entry.increment(error)) {
      if (equal_ignoring_case(entry->path().filename().string(), name) && entry->is_regular_file(error)) {
        found = std::min(found.value_or(entry->path()), entry->path());
      }
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> add_loose_picture(Draft& draft, const fs::path& folder, std::string_view written) {
  const std::optional<fs::path> path = find_loose_file(folder, written);
  if (path) return add_picture_or_warn(draft, read_named_file(draft, *path), written);
  warn(draft, fmt::format("is drawn without the texture {}: no such file", written));
  return std::nullopt;
}

std::optional<std::uint32_t> add_picture_or_warn(Draft& draft, core::ByteSpan encoded, std::string_view name) {
  image::Picture<image::Rgba> picture;
  try {
    picture = image::decode(encoded, name);
  } catch (const core::InputError& error) {
    warn(draft, fmt::format("is drawn without the texture {}", error.what()));
    return std::nullopt;
  }
  return add_picture(draft, std::move(picture));
}

}  // namespace frusta::model::formats
