#include "model/formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstring>

namespace frusta::model::formats::gltf {
namespace {

using core::InputError;

/// Counts the sizes that the stream declares against the limits: the decoder takes memory on their word alone.
void spend_on_declared_sizes(draco::DecoderBuffer buffer, Draft& draft) {
  draco::DracoHeader header{};
  bool intact = draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok();
  if (intact &&
      (header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 || header.version_minor != 2)) {
    throw InputError("the Draco data is not a triangle mesh of version 2.2");
  }
  if (intact && (header.flags & METADATA_FLAG_MASK) != 0) {
    draco::GeometryMetadata metadata;
    intact = draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
  }
  std::uint32_t vertices = 0;
  std::uint32_t triangles = 0;
  if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) {
    std::uint8_t traversal = 0;
    intact = intact && buffer.Decode(&traversal) && draco::DecodeVarint(&vertices, &buffer) &&
             draco::DecodeVarint(&triangles, &buffer);
  } else {
    intact = intact && draco::DecodeVarint(&triangles, &buffer) && draco::DecodeVarint(&vertices, &buffer);
  }
  if (!intact) throw InputError("the Draco data is cut or corrupt");
  check_limit(vertices, max_vertices, "vertices in a primitive");
  draft.expanded_bytes.spend(triangles, 3 * sizeof(std::uint32_t));
  draft.geometry_bytes.spend(triangles, 3 * sizeof(std::uint32_t));
}

ComponentType component_type(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8:
      return ComponentType::i8;
    case draco::DT_UINT8:
      return ComponentType::u8;
    case draco::DT_INT16:
      return ComponentType::i16;
    case draco::DT_UINT16:
      return ComponentType::u16;
    case draco::DT_INT32:
      return ComponentType::i32;
    case draco::DT_UINT32:
      return ComponentType::u32;
    case draco::DT_FLOAT32:
      return ComponentType::f32;
    default:
      throw InputError("a Draco attribute has a type that glTF lacks");
  }
}

DracoAttribute expand(const draco::PointAttribute& attribute, std::uint32_t vertex_count, Draft& draft) {
  DracoAttribute out{.components = static_cast<std::size_t>(attribute.num_components()),
                     .type = component_type(attribute.data_type())};
  out.stride = out.components * draco::DataTypeLength(attribute.data_type());
  draft.expanded_bytes.spend(vertex_count, out.stride);
  out.bytes.resize(vertex_count * out.stride);
  for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
    const draco::AttributeValueIndex index = attribute.mapped_index(draco::PointIndex(vertex));
    if (index.value() >= attribute.size()) throw InputError("the Draco data is corrupt");
    std::memcpy(&out.bytes[vertex * out.stride], attribute.GetAddress(index), out.stride);
  }
  return out;
}

}  // namespace

DracoMesh decode_draco(core::ByteSpan stream, Draft& draft) {
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(stream.data()), stream.size());
  spend_on_declared_sizes(buffer, draft);
  draco::Mesh mesh;
  const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
  if (!status.ok()) throw InputError("the Draco data is cut or corrupt: {}", status.error_msg());

  DracoMesh out{.vertex_count = mesh.num_points()};
  out.indices.reserve(std::size_t{mesh.num_faces()} * 3);
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face)) out.indices.push_back(corner.value());
  }
  for (int i = 0; i < mesh.num_attributes(); ++i) {
    out.attributes[mesh.attribute(i)->unique_id()] = expand(*mesh.attribute(i), mesh.num_points(), draft);
  }
  return out;
}

}  // namespace frusta::model::formats::gltf
