#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "model/formats/limits.h"

/// PLY's syntax: named tables of numbers, whatever they mean.
namespace frusta::model::formats::ply {

enum class Type : std::uint8_t { i8, u8, i16, u16, i32, u32, f32, f64 };

/// A "property".
struct Column {
  std::string_view name;
  Type type = Type::f32;
  bool is_list = false;
  Type length_type = Type::u8;
  /// One for each row; of a list, all rows' in turn. A double holds every type exactly.
  std::vector<double> values;
  /// Of a list, one for each row.
  std::vector<std::uint32_t> lengths;
};

/// An "element".
struct Table {
  std::string_view name;
  std::size_t rows = 0;
  std::vector<Column> columns;

  /// The first column of single numbers, or of lists, that has one of the names. Null if there is none.
  const Column* scalar(std::initializer_list<std::string_view> names) const;
  const Column* list(std::initializer_list<std::string_view> names) const;
};

/// Its names point into the file.
struct Document {
  std::vector<Table> tables;
  /// From the comment "TextureFile".
  std::vector<std::string_view> texture_files;

  /// Null if there is none, or if it has no rows.
  const Table* table(std::string_view name) const;
};

/// Throws InputError if the file is cut or corrupt.
Document parse(core::ByteSpan file, Budget& memory);

}  // namespace frusta::model::formats::ply
