#include "avatar/adapt.h"
#include "avatar/avatar.h"
#include "avatar/limits.h"
#include "avatar/pack.h"
#include "core/files.h"
#include "model/levels.h"

namespace frusta::avatar {
namespace {

core::Bytes convert(core::ByteSpan question) {
  core::ByteReader in(question);
  const auto levels = in.read<scene::Levels>();
  Figure figure = adapted(model::load_from_memory(in.rest()));
  if (levels == scene::Levels::add) model::add_levels(figure.model);
  return pack(figure);
}

bool looks_like_gltf(core::ByteSpan file) {
  const std::string_view text = core::without_byte_order_mark(core::as_text(file));
  return text.starts_with("glTF") || text.starts_with('{');
}

}  // namespace

core::Bytes convert_upload(core::ByteSpan file, scene::Levels levels, const ChildLimits& limits) {
  core::Bytes options;
  core::append(options, levels);
  try {
    if (!looks_like_gltf(file)) throw core::InputError("is not a GLB or VRM file");
    core::Bytes converted = ask_child(upload_child_argument, {options, file}, limits);
    // The child is as trustworthy as what it read.
    check_size(unpack(converted));
    return converted;
  } catch (const core::Error& error) {
    throw core::InputError("avatar: {}", error.what());
  }
}

int run_upload_child() { return answer_parent(convert); }

}  // namespace frusta::avatar
