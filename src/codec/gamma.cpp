// Elias's gamma code with its two halves apart: first a class of fixed size for each number, which tells how long the
// number is, then the numbers without their leading one. A running sum over the classes' widths finds every number.
#include "codec/gamma.h"

#include "codec/bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/gamma.cpp"
#include <hwy/foreach_target.h>

#include "codec/bit_plane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::codec::HWY_NAMESPACE {
namespace {

constexpr std::uint32_t max_class_bits = 4;
constexpr std::uint32_t max_length = 32;
/// Rounding alone gives residuals shorter than this, so these lengths stay common however long the others are.
constexpr std::uint32_t short_lengths = 3;

/// The longest number in each class: 0, 1, 2, then `gap` + 3, `gap` + 4 and so on, and `top` in the last class.
struct Ladder {
  std::uint32_t class_bits = 0;
  std::uint32_t gap = 0;
  std::uint32_t top = 0;

  std::uint32_t last_class() const { return (1U << class_bits) - 1; }
};

constexpr std::uint32_t max_gap = max_length - ((1U << max_class_bits) - 1);

void write_ladder(const Ladder& ladder, core::Bytes& out) {
  core::append(out, static_cast<std::uint16_t>(ladder.class_bits | ladder.gap << 3 | ladder.top << 8));
}

Ladder read_ladder(core::ByteReader& in) {
  const std::uint32_t word = in.read<std::uint16_t>();
  const Ladder ladder{.class_bits = word & 7, .gap = word >> 3 & 31, .top = word >> 8};
  if (ladder.class_bits > max_class_bits || ladder.gap > max_gap || ladder.top > max_length) {
    throw core::Error("a tile has numbers of an impossible length");
  }
  return ladder;
}

/// std::bit_width, from a float's exponent. Clearing the bit below the leading one keeps rounding from raising it.
HWY_INLINE Vec lengths_of(Vec v) {
  constexpr hn::RebindToFloat<Tag> as_float;
  const auto real = hn::ConvertTo(as_float, hn::BitCast(as_signed, hn::AndNot(hn::ShiftRight<1>(v), v)));
  const Vec sign_and_exponent = hn::ShiftRight<23>(hn::BitCast(d, real));
  return hn::Min(hn::Sub(hn::Max(sign_and_exponent, all(126)), all(126)), all(max_length));
}

HWY_INLINE Vec classes_of(Vec lengths, const Ladder& ladder) {
  const Vec long_class = hn::Sub(hn::Max(lengths, all(ladder.gap + short_lengths)), all(ladder.gap));
  return hn::Min(hn::Min(lengths, long_class), all(ladder.last_class()));
}

HWY_INLINE Vec longest_in(Vec classes, const Ladder& ladder) {
  const Vec length = hn::IfThenElse(is_less(classes, all(short_lengths)), classes, hn::Add(classes, all(ladder.gap)));
  return hn::IfThenElse(hn::Eq(classes, all(ladder.last_class())), all(ladder.top), length);
}

/// Where a class holds numbers of one length only, their leading one is not stored.
HWY_INLINE Vec widths_of(Vec classes, const Ladder& ladder, Vec& leading_ones) {
  const Vec longest = longest_in(classes, ladder);
  const Vec below = longest_in(hn::Sub(hn::Max(classes, all(1)), all(1)), ladder);
  const Mask has_one_length = hn::Eq(longest, hn::Add(below, all(1)));
  leading_ones = hn::IfThenElseZero(has_one_length, hn::Shl(all(1), hn::And(below, all(31))));
  return hn::IfThenElse(has_one_length, below, longest);
}

/// How many numbers are at least some length, and the sum of their lengths. One lane holds both, 16 bits each.
struct Tail {
  std::uint32_t count;
  std::uint32_t length;
};

HWY_INLINE Vec add_to_tail(Vec tail, Vec lengths, std::uint32_t shortest) {
  return hn::IfThenElse(is_less(lengths, all(shortest)), tail, hn::Add(tail, hn::Or(lengths, all(1U << 16))));
}

HWY_INLINE Tail total_of(Vec tail) {
  const std::uint32_t both = sum_of(tail);
  return {.count = both >> 16, .length = both & 0xffff};
}

/// Each class bit that is left out saves a bit on every number, and sends more of them to the last class at full width.
/// With all class bits, the classes of one length lie around the mean of the lengths that are not short.
Ladder best_ladder(std::uint32_t count, std::uint32_t top, const std::array<Tail, max_class_bits - 1>& tails) {
  if (top == 0) return {};
  Ladder best{.class_bits = max_class_bits, .top = top};
  std::uint32_t least_bits = max_class_bits * count;
  for (std::uint32_t class_bits = 1; class_bits < max_class_bits; ++class_bits) {
    const Tail& tail = tails[class_bits - 1];
    const std::uint32_t bits = class_bits * count + tail.count * (top + 1) - tail.length;
    if (bits < least_bits) {
      least_bits = bits;
      best.class_bits = class_bits;
    }
  }
  if (best.class_bits == max_class_bits && top > best.last_class()) {
    constexpr std::uint32_t middle_class = 8;
    const std::uint32_t mean_length = tails[1].length / tails[1].count;
    best.gap = std::min(std::max(mean_length, middle_class) - middle_class, top - best.last_class());
  }
  return best;
}

Ladder measure(const Values& values, Values& lengths) {
  Vec top = all(0);
  Vec from_1 = all(0);
  Vec from_3 = all(0);
  Vec from_7 = all(0);
  for (std::size_t i = 0, count = values.count; i < count; i += lanes()) {
    const Vec length = lengths_of(clip(load(values, i), i, count));
    store(length, lengths, i);
    top = hn::Max(top, length);
    from_1 = add_to_tail(from_1, length, 1);
    from_3 = add_to_tail(from_3, length, 3);
    from_7 = add_to_tail(from_7, length, 7);
  }
  return best_ladder(values.count, hn::GetLane(hn::MaxOfLanes(d, top)),
                     {total_of(from_1), total_of(from_3), total_of(from_7)});
}

/// The bits of every number's class.
using BitPlanes = std::array<BitPlane, max_class_bits>;

HWY_INLINE void put_classes(Vec classes, std::size_t i, BitPlanes& planes) {
  for (std::uint32_t bit = 0; bit < max_class_bits; ++bit) {
    put_bits(bits_of(hn::TestBit(classes, all(1U << bit))), i, planes[bit]);
  }
}

HWY_INLINE Vec classes_at(const BitPlanes& planes, std::size_t i) {
  Vec classes = all(0);
  for (std::uint32_t bit = 0; bit < max_class_bits; ++bit) {
    classes = hn::Or(classes, hn::IfThenElseZero(mask_of(bits_in(planes[bit], i)), all(1U << bit)));
  }
  return classes;
}

void write_numbers(const Values& values, core::Bytes& out) {
  const std::size_t count = values.count;
  Values widths;
  widths.count = count;
  const Ladder ladder = measure(values, widths);
  BitPlanes planes{};
  for (std::size_t i = 0; i < count; i += lanes()) {
    const Vec classes = classes_of(load(widths, i), ladder);
    put_classes(classes, i, planes);
    Vec leading_ones;
    store(widths_of(classes, ladder, leading_ones), widths, i);
  }
  write_ladder(ladder, out);
  for (std::uint32_t bit = 0; bit < ladder.class_bits; ++bit) write_plane(planes[bit], count, out);
  pack_bits(values, widths, out);
}

void read_numbers(core::ByteReader& in, Values& values) {
  const std::size_t count = values.count;
  const Ladder ladder = read_ladder(in);
  BitPlanes planes{};
  for (std::uint32_t bit = 0; bit < ladder.class_bits; ++bit) read_plane(in, count, planes[bit]);
  Values widths;
  Values leading_ones;
  widths.count = count;
  for (std::size_t i = 0; i < count; i += lanes()) {
    Vec ones;
    store(widths_of(classes_at(planes, i), ladder, ones), widths, i);
    store(ones, leading_ones, i);
  }
  unpack_bits(in, widths, values);
  for (std::size_t i = 0; i < count; i += lanes()) store(hn::Or(load(values, i), load(leading_ones, i)), values, i);
}

}  // namespace
}  // namespace frusta::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::codec {

HWY_EXPORT(write_numbers);
HWY_EXPORT(read_numbers);

void encode_gamma(const Values& values, core::Bytes& out) { HWY_DYNAMIC_DISPATCH(write_numbers)(values, out); }

void decode_gamma(core::ByteReader& in, Values& values) { HWY_DYNAMIC_DISPATCH(read_numbers)(in, values); }

}  // namespace frusta::codec
#endif
