#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace frusta::model::formats::gltf {

/// A place in a JSON document, which may hold nothing. Asking it for what it does not hold throws an InputError that
/// gives the place, as in "meshes[2].primitives[0].indices".
class Json {
 public:
  /// Null counts as nothing.
  explicit operator bool() const { return value_ != nullptr; }

  /// Below nothing there is nothing.
  Json operator[](std::string_view key) const;
  Json extension(std::string_view name) const { return (*this)["extensions"][name]; }

  /// Of an array. Nothing has no elements.
  std::size_t size() const;
  Json element(std::size_t index) const;
  std::vector<Json> elements() const;

  /// Of an object. Nothing has no keys.
  std::vector<std::string_view> keys() const;

  /// The fallbacks stand in for nothing, never for a value of the wrong type.
  std::uint64_t whole(std::optional<std::uint64_t> fallback = {}) const;
  double number(double fallback) const;
  bool flag() const;
  std::string_view text(std::optional<std::string_view> fallback = {}) const;

  /// The GLM vector, or matrix by columns, that an array of numbers gives.
  template <class Value>
  Value numbers(Value fallback) const {
    using Number = typename Value::value_type;
    const std::span out(reinterpret_cast<Number*>(&fallback), sizeof(Value) / sizeof(Number));
    if (*this && size() != out.size()) fail("must have {} numbers", out.size());
    for (std::size_t i = 0; i < size(); ++i) out[i] = static_cast<Number>(element(i).number(0));
    return fallback;
  }

  /// Whether an optional index is set. Some exporters write -1 for none.
  bool is_index() const { return number(-1) != -1; }
  /// This number as an index into the document's top-level array `list`, and the element that it picks.
  std::uint32_t index_into(std::string_view list) const;
  Json follow(std::string_view list) const { return root()[list].element(index_into(list)); }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw core::InputError("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  friend class JsonDocument;
  Json(const nlohmann::json* root, const nlohmann::json* value) : root_(root), value_(value) {}

  Json root() const { return {root_, root_}; }
  /// Searches the whole document, so that reading need not keep track.
  std::string place() const;

  const nlohmann::json* root_;
  const nlohmann::json* value_;
  /// For nothing: the nearest value above, and the first step down from it.
  const nlohmann::json* above_ = nullptr;
  std::string step_;
};

class JsonDocument {
 public:
  /// Throws InputError unless the text is a JSON object within the limits.
  explicit JsonDocument(std::string_view text);
  ~JsonDocument();

  Json root() const { return {root_.get(), root_.get()}; }

 private:
  std::unique_ptr<nlohmann::json> root_;
};

}  // namespace frusta::model::formats::gltf
