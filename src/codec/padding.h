#pragma once

#include <algorithm>
#include <array>

#include "codec/values.h"
#include "core/bytes.h"

namespace frusta::codec {

/// How far vector code may read or write past the end of a section.
inline constexpr std::size_t padding_bytes = 4 * (max_lanes + 1);

/// Adds a section of `size` bytes to `out`. The padding follows them while this object lasts.
class PaddedOutput {
 public:
  PaddedOutput(core::Bytes& out, std::size_t size) : out_(out), start_(out.size()) {
    out.resize(start_ + size + padding_bytes);
  }
  PaddedOutput(const PaddedOutput&) = delete;
  ~PaddedOutput() { out_.erase(out_.end() - padding_bytes, out_.end()); }

  std::uint8_t* data() const { return out_.data() + start_; }

 private:
  core::Bytes& out_;
  std::size_t start_;
};

/// Takes a section of at most 4 bytes for each pixel of a tile. It is copied only if the input ends within its padding.
class PaddedInput {
 public:
  PaddedInput(core::ByteReader& in, std::size_t size) : data_(in.take(size).data()) {
    if (in.rest().size() >= padding_bytes) return;
    std::fill_n(std::copy_n(data_, size, copy_.data()), padding_bytes, 0);
    data_ = copy_.data();
  }
  PaddedInput(const PaddedInput&) = delete;

  const std::uint8_t* data() const { return data_; }

 private:
  std::array<std::uint8_t, sizeof(Plane) + padding_bytes> copy_;
  const std::uint8_t* data_;
};

}  // namespace frusta::codec
