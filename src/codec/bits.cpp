#include "codec/bits.h"

#include "codec/padding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/bits.cpp"
#include <hwy/foreach_target.h>

#include "codec/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::codec::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec widths_at(const Values& widths, std::size_t i) { return clip(load(widths, i), i, widths.count); }
HWY_INLINE Vec widths_at(std::uint32_t width, std::size_t /*i*/) { return all(width); }

std::size_t total_bits(const Values& widths, std::size_t count) {
  Vec total = all(0);
  for (std::size_t i = 0; i < count; i += lanes()) total = hn::Add(total, widths_at(widths, i));
  return sum_of(total);
}
std::size_t total_bits(std::uint32_t width, std::size_t count) { return width * count; }

HWY_INLINE Vec low_bits(Vec v, Vec widths) {
  const Vec mask = hn::Shr(all(~0U), hn::And(hn::Sub(all(32), widths), all(31)));
  return hn::IfThenZeroElse(hn::Eq(widths, all(0)), hn::And(v, mask));
}

/// The fields of a word do not overlap, so the word is their sum. This lists the sum of all words up to each one: a
/// running sum over the fields, taken wherever a field reaches the end of a word.
template <class Widths>
HWY_INLINE void sum_words(const Values& fields, const Widths& widths, std::uint32_t* next) {
  Vec bit_count = all(0);
  Vec total = all(0);
  for (std::size_t i = 0, count = fields.count; i < count; i += lanes()) {
    const Vec width = widths_at(widths, i);
    const Vec field = clip(low_bits(load(fields, i), width), i, count);
    const Vec ends = running_sums(width);
    const Vec shift = hn::And(hn::Add(bit_count, hn::Sub(ends, width)), all(31));
    const Vec spill = hn::Shr(hn::ShiftRight<1>(field), hn::Xor(shift, all(31)));
    const Vec sums = running_sums(hn::Or(hn::Shl(field, shift), spill));
    put(hn::Sub(hn::Add(total, sums), spill), bits_of(is_less(all(31), hn::Add(shift, width))), next);
    bit_count = hn::Add(bit_count, last_lane(ends));
    total = hn::Add(total, last_lane(sums));
  }
  hn::StoreU(total, d, next);
}

template <class Widths>
HWY_INLINE void pack(const Values& fields, const Widths& widths, core::Bytes& out) {
  std::array<std::uint32_t, 1 + tile_pixels + max_lanes> sums;
  sums[0] = 0;
  sum_words(fields, widths, &sums[1]);
  const std::size_t size = (total_bits(widths, fields.count) + 7) / 8;
  const PaddedOutput output(out, size);
  std::uint8_t* const bytes = output.data();
  for (std::size_t i = 0; 4 * i < size; i += lanes()) {
    store_words(hn::Sub(hn::LoadU(d, &sums[i + 1]), hn::LoadU(d, &sums[i])), bytes + 4 * i);
  }
}

template <class Widths>
HWY_INLINE void unpack(core::ByteReader& in, const Widths& widths, Values& fields) {
  const std::size_t count = fields.count;
  const PaddedInput input(in, (total_bits(widths, count) + 7) / 8);
  const std::uint8_t* const bytes = input.data();
  std::uint32_t position = 0;
  for (std::size_t i = 0; i < count; i += lanes()) {
    const Vec width = widths_at(widths, i);
    const Vec ends = running_sums(width);
    const Vec offsets = hn::Add(hn::Sub(ends, width), all(position % 8));
    store(low_bits(load_at_offsets(bytes + position / 8, offsets), width), fields, i);
    position += hn::GetLane(last_lane(ends));
  }
}

void pack_varying(const Values& fields, const Values& widths, core::Bytes& out) { pack(fields, widths, out); }
void pack_uniform(const Values& fields, std::uint32_t width, core::Bytes& out) { pack(fields, width, out); }
void unpack_varying(core::ByteReader& in, const Values& widths, Values& fields) { unpack(in, widths, fields); }
void unpack_uniform(core::ByteReader& in, std::uint32_t width, Values& fields) { unpack(in, width, fields); }

}  // namespace
}  // namespace frusta::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::codec {

HWY_EXPORT(pack_varying);
HWY_EXPORT(pack_uniform);
HWY_EXPORT(unpack_varying);
HWY_EXPORT(unpack_uniform);

void pack_bits(const Values& fields, const Values& widths, core::Bytes& out) {
  HWY_DYNAMIC_DISPATCH(pack_varying)(fields, widths, out);
}

void pack_bits(const Values& fields, std::uint32_t width, core::Bytes& out) {
  HWY_DYNAMIC_DISPATCH(pack_uniform)(fields, width, out);
}

void unpack_bits(core::ByteReader& in, const Values& widths, Values& fields) {
  HWY_DYNAMIC_DISPATCH(unpack_varying)(in, widths, fields);
}

void unpack_bits(core::ByteReader& in, std::uint32_t width, Values& fields) {
  HWY_DYNAMIC_DISPATCH(unpack_uniform)(in, width, fields);
}

}  // namespace frusta::codec
#endif
