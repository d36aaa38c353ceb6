#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>

#include "core/bytes.h"
#include "model/formats/draft.h"
#include "model/formats/gltf/json.h"

namespace frusta::model::formats::gltf {

/// The bytes behind a glTF document. Each buffer is read, and each compressed view decoded, when it is first asked for.
class Storage {
 public:
  /// `binary_chunk` is a GLB's. It and the draft outlive the storage. Without a folder, a document that names a file
  /// is refused.
  Storage(const Json& root, std::optional<core::ByteSpan> binary_chunk, std::optional<std::filesystem::path> folder,
          Draft& draft);

  /// The buffer view whose index `reference` holds. Valid as long as the storage.
  core::ByteSpan view(const Json& reference);

  /// What a data URI holds, or the file that a relative URI names.
  core::Bytes fetch(const Json& uri);

 private:
  core::ByteSpan buffer(const Json& reference);
  /// By the members "buffer", "byteOffset" and "byteLength".
  core::ByteSpan slice(const Json& range);

  std::optional<core::ByteSpan> binary_chunk_;
  std::optional<std::filesystem::path> folder_;
  Draft& draft_;
  bool requires_khr_meshopt_ = false;
  std::map<std::uint32_t, core::Bytes> buffers_;
  std::map<std::uint32_t, core::Bytes> decoded_views_;
};

}  // namespace frusta::model::formats::gltf
