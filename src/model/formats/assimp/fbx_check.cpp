#include "model/formats/assimp/fbx_check.h"

#include <charconv>
#include <cstring>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/formats/words.h"

namespace frusta::model::formats::assimp {
namespace {

using core::InputError;

/// The nodes, and the links between objects of any kind, by identifier.
class Hierarchy {
 public:
  /// `numbers` are the first whole numbers among the record's properties.
  void note(std::string_view record, std::string_view first_text, const std::vector<std::int64_t>& numbers) {
    if (record == "Model" && !numbers.empty()) nodes_.insert(numbers[0]);
    if (record == "C" && first_text == "OO" && numbers.size() >= 2) links_.emplace_back(numbers[0], numbers[1]);
  }

  void check() const {
    constexpr std::int64_t root = 0;
    check_limit(nodes_.size(), max_nodes, "nodes");
    if (nodes_.contains(root)) throw InputError("a node has the root's identifier");
    std::unordered_map<std::int64_t, std::int64_t> parents;
    for (const auto& [child, parent] : links_) {
      if (!nodes_.contains(child) || (parent != root && !nodes_.contains(parent))) continue;
      if (!parents.emplace(child, parent).second)
        throw InputError("node {} has two parents: the nodes form a cycle or share a child", child);
    }
    for (const std::int64_t node : nodes_) {
      Budget depth(max_node_depth, "levels of nested nodes");
      for (auto link = parents.find(node); link != parents.end(); link = parents.find(link->second)) {
        if (link->second == node) throw InputError("node {} is its own ancestor: the nodes form a cycle", node);
        depth.spend(1);
      }
    }
  }

 private:
  std::unordered_set<std::int64_t> nodes_;
  /// Child, then parent.
  std::vector<std::pair<std::int64_t, std::int64_t>> links_;
};

class BinaryWalk {
 public:
  BinaryWalk(std::string_view file, Hierarchy& hierarchy, Budget& unpacked_bytes)
      : file_(file), hierarchy_(hierarchy), unpacked_bytes_(unpacked_bytes) {}

  void run() {
    constexpr std::size_t signature_bytes = 23;
    constexpr std::string_view last_bytes = "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B";
    take(signature_bytes);
    offset_bytes_ = whole(4) >= 7500 ? 8 : 4;
    while (record(1)) {
    }
    if (file_.find(last_bytes, at_) == std::string_view::npos) throw InputError("is cut short within its footer");
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > file_.size() - at_) throw InputError("is cut short");
    return file_.substr(std::exchange(at_, at_ + count), count);
  }

  std::uint64_t whole(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  /// Returns false for the empty record that ends a list.
  bool record(std::uint64_t depth) {
    check_limit(depth, max_nesting, "levels of nested records");
    const std::uint64_t end = whole(offset_bytes_);
    const std::uint64_t property_count = whole(offset_bytes_);
    take(offset_bytes_);
    const std::string_view name = take(whole(1));
    if (end == 0) return false;

    first_text_ = {};
    numbers_.clear();
    for (std::uint64_t i = 0; i < property_count; ++i) property();
    hierarchy_.note(name, first_text_, numbers_);
    while (at_ < end && record(depth + 1)) {
    }
    if (at_ != end) throw InputError("is corrupt at byte {}", at_);
    return true;
  }

  void property() {
    switch (const char type = take(1)[0]; type) {
      case 'C':
        take(1);
        break;
      case 'Y':
        take(2);
        break;
      case 'I':
      case 'F':
        take(4);
        break;
      case 'D':
        take(8);
        break;
      case 'L':
        numbers_.push_back(static_cast<std::int64_t>(whole(8)));
        break;
      case 'S':
      case 'R':
        if (const std::string_view text = take(whole(4)); first_text_.empty()) first_text_ = text;
        break;
      case 'b':
      case 'c':
        array(1);
        break;
      case 'i':
      case 'f':
        array(4);
        break;
      case 'l':
      case 'd':
        array(8);
        break;
      default:
        throw InputError("is corrupt at byte {}", at_ - 1);
    }
  }

  void array(std::size_t element_bytes) {
    unpacked_bytes_.spend(whole(4), element_bytes);
    take(4);  // Whether it is compressed.
    take(whole(4));
  }

  std::string_view file_;
  Hierarchy& hierarchy_;
  Budget& unpacked_bytes_;
  std::size_t at_ = 0;
  std::size_t offset_bytes_ = 4;
  /// Of the record being read.
  std::string_view first_text_;
  std::vector<std::int64_t> numbers_;
};

/// Notes a line such as `C: "OO",12,0`.
void note_line(std::string_view line, Hierarchy& hierarchy) {
  if (!line.starts_with("Model:") && !line.starts_with("C:")) return;
  const std::size_t colon = line.find(':');
  std::vector<std::int64_t> numbers;
  for (std::size_t at = colon; at != std::string_view::npos; at = line.find(',', at + 1)) {
    const std::string_view word = Words(line.substr(at + 1, 32)).next();
    std::int64_t number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc()) numbers.push_back(number);
  }
  hierarchy.note(line.substr(0, colon), line.find("\"OO\"") != std::string_view::npos ? "OO" : "", numbers);
}

void walk_text(std::string_view file, Hierarchy& hierarchy) {
  std::uint64_t depth = 0;
  bool quoted = false;
  bool has_connections = false;
  for (Words words(file); !words.at_end();) {
    const std::string_view line = words.rest_of_line();
    has_connections = has_connections || line.starts_with("Connections:");
    note_line(line, hierarchy);
    for (const char c : line) {
      if (c == '"') quoted = !quoted;
      if (quoted) continue;
      if (c == ';') break;
      if (c == '{') check_limit(++depth, max_nesting, "levels of nested records");
      if (c == '}' && depth > 0) --depth;
    }
  }
  if (depth != 0 || !has_connections) throw InputError("is cut short, or is not FBX");
}

}  // namespace

void check_fbx(std::string_view file, Budget& unpacked_bytes) {
  Hierarchy hierarchy;
  if (file.starts_with("Kaydara FBX Binary")) {
    BinaryWalk(file, hierarchy, unpacked_bytes).run();
  } else {
    walk_text(file, hierarchy);
  }
  hierarchy.check();
}

}  // namespace frusta::model::formats::assimp
