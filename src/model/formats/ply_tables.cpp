#include "model/formats/ply_tables.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/files.h"
#include "model/formats/draft.h"
#include "model/formats/words.h"

namespace frusta::model::formats::ply {
namespace {

using core::InputError;

Type type_named(std::string_view word, const Words& words) {
  constexpr auto names =
      std::to_array<std::string_view>({"char", "int8", "uchar", "uint8", "short", "int16", "ushort", "uint16", "int",
                                       "int32", "uint", "uint32", "float", "float32", "double", "float64"});
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) words.unexpected(word, "a type");
  return static_cast<Type>((found - names.begin()) / 2);
}

Column read_property(Words& words) {
  Column column;
  std::string_view word = words.next();
  if (word == "list") {
    column.is_list = true;
    column.length_type = type_named(words.next(), words);
    word = words.next();
  }
  column.type = type_named(word, words);
  column.name = words.rest_of_line();
  return column;
}

std::uint32_t as_count(double value) {
  if (std::isnan(value) || value < 0 || value > UINT32_MAX || value != static_cast<std::uint32_t>(value))
    throw InputError("{} is not a count", value);
  return static_cast<std::uint32_t>(value);
}

/// Returns the name of the format, and leaves `words` at the first byte of data.
std::string_view read_header(Words& words, Document& document) {
  if (!equal_ignoring_case(words.next(), "ply")) throw InputError("is not PLY: it does not start with \"ply\"");
  std::string_view format;
  for (std::string_view word; (word = words.next()) != "end_header";) {
    if (word.empty()) throw InputError("is cut short within its header");
    if (word == "property" && !document.tables.empty()) {
      document.tables.back().columns.push_back(read_property(words));
      continue;
    }
    if (word == "format") format = words.next();
    if (word == "element") document.tables.push_back({.name = words.next(), .rows = as_count(words.number())});
    Words line(words.rest_of_line());
    if (word == "comment" && equal_ignoring_case(line.next(), "TextureFile"))
      document.texture_files.push_back(line.rest_of_line());
  }
  words.rest_of_line();
  return format;
}

class TextSource {
 public:
  explicit TextSource(Words words) : words_(words) {}
  std::size_t bytes_left() const { return words_.rest().size(); }
  double next(Type) { return words_.number(); }

 private:
  Words words_;
};

template <std::endian Order>
class BinarySource {
 public:
  explicit BinarySource(std::string_view bytes) : rest_(bytes) {}
  std::size_t bytes_left() const { return rest_.size(); }

  double next(Type type) {
    switch (type) {
      case Type::i8:
        return take<std::int8_t>();
      case Type::u8:
        return take<std::uint8_t>();
      case Type::i16:
        return take<std::int16_t>();
      case Type::u16:
        return take<std::uint16_t>();
      case Type::i32:
        return take<std::int32_t>();
      case Type::u32:
        return take<std::uint32_t>();
      case Type::f32:
        return take<float>();
      default:
        return take<double>();
    }
  }

 private:
  template <class Number>
  Number take() {
    std::array<char, sizeof(Number)> bytes;
    if (rest_.size() < bytes.size()) throw InputError("is cut short");
    std::copy_n(rest_.begin(), bytes.size(), bytes.begin());
    rest_.remove_prefix(bytes.size());
    if (Order != std::endian::native) std::ranges::reverse(bytes);
    return std::bit_cast<Number>(bytes);
  }

  std::string_view rest_;
};

void read_rows(Table& table, auto& source, Budget& memory) {
  if (table.columns.empty()) return;
  if (table.rows > source.bytes_left() / table.columns.size()) {
    throw InputError("is cut short: it is too small for its {} of the element {}", table.rows, table.name);
  }
  for (Column& column : table.columns) {
    memory.spend(table.rows, column.is_list ? sizeof(std::uint32_t) : sizeof(double));
    column.values.reserve(column.is_list ? 3 * table.rows : table.rows);
    if (column.is_list) column.lengths.reserve(table.rows);
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (Column& column : table.columns) {
      std::uint32_t length = 1;
      if (column.is_list) {
        length = column.lengths.emplace_back(as_count(source.next(column.length_type)));
        memory.spend(length, sizeof(double));
      }
      for (; length > 0; --length) column.values.push_back(source.next(column.type));
    }
  }
}

const Column* find_column(const Table& table, std::initializer_list<std::string_view> names, bool is_list) {
  const auto found = std::ranges::find_if(table.columns, [&](const Column& column) {
    return column.is_list == is_list && std::ranges::count(names, column.name) != 0;
  });
  return found == table.columns.end() ? nullptr : &*found;
}

}  // namespace

const Column* Table::scalar(std::initializer_list<std::string_view> names) const {
  return find_column(*this, names, false);
}

const Column* Table::list(std::initializer_list<std::string_view> names) const {
  return find_column(*this, names, true);
}

const Table* Document::table(std::string_view name) const {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() || found->rows == 0 ? nullptr : &*found;
}

Document parse(core::ByteSpan file, Budget& memory) {
  Document document;
  Words words(core::without_byte_order_mark(core::as_text(file)));
  const std::string_view format = read_header(words, document);
  if (const Table* vertices = document.table("vertex"))
    check_limit(vertices->rows, max_vertices, "vertices in a primitive");

  const auto read_tables = [&](auto source) {
    for (Table& table : document.tables) read_rows(table, source, memory);
  };
  if (format == "ascii") {
    read_tables(TextSource(words));
  } else if (format == "binary_little_endian") {
    read_tables(BinarySource<std::endian::little>(words.rest()));
  } else if (format == "binary_big_endian") {
    read_tables(BinarySource<std::endian::big>(words.rest()));
  } else {
    throw InputError("\"{}\" is no PLY format", format);
  }
  return document;
}

}  // namespace frusta::model::formats::ply
