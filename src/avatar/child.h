#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/bytes.h"

/// Work on a stranger's bytes, in a process that can do nothing but compute and answer.
namespace frusta::avatar {

struct ChildLimits {
  /// Of address space. A program built with AddressSanitizer can have no such limit.
  std::optional<std::uint64_t> memory_bytes = std::uint64_t{2} << 30;
  std::uint32_t cpu_s = 20;
  double wall_s = 60;
  std::uint64_t answer_bytes = 128 << 20;
};

/// Starts the running program with `argument` alone, sends it the parts of a question, and waits for its answer. Throws
/// an InputError of one short ASCII line if the child refuses, passes a limit or dies.
core::Bytes ask_child(std::string_view argument, std::initializer_list<core::ByteSpan> question,
                      const ChildLimits& limits);

/// The child's side. Once `answer` runs, the process can open no file or socket, and start or signal no other. It ends
/// without exit handlers when the answer is out, and returns an exit status only if no parent asks.
int answer_parent(core::Bytes (*answer)(core::ByteSpan question));

}  // namespace frusta::avatar
