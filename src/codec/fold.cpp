#include "codec/fold.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/fold.cpp"
#include <hwy/foreach_target.h>

#include "codec/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::codec::HWY_NAMESPACE {
namespace {

/// Added to the difference of two color words, it stops the borrows: each byte is its channel's difference plus 128.
constexpr std::uint32_t bias = 0x80808080;
constexpr std::uint32_t low_bit_of_bytes = 0x01010101;

HWY_INLINE Vec low_byte(Vec v) { return hn::And(v, all(0xff)); }

/// 255 in each byte whose low bit is set, and 0 in the others.
HWY_INLINE Vec fill_odd_bytes(Vec v) {
  const Vec odd = hn::And(v, all(low_bit_of_bytes));
  return hn::Sub(hn::ShiftLeft<8>(odd), odd);
}

/// Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ... in each byte.
HWY_INLINE Vec zigzag_bytes(Vec v) {
  return hn::Xor(hn::AndNot(all(low_bit_of_bytes), hn::ShiftLeft<1>(v)), fill_odd_bytes(hn::ShiftRight<7>(v)));
}

HWY_INLINE Vec unzigzag_bytes(Vec v) { return hn::Xor(hn::AndNot(all(bias), hn::ShiftRight<1>(v)), fill_odd_bytes(v)); }

HWY_INLINE Vec swap_low_bytes(Vec v) {
  const Vec difference = low_byte(hn::Xor(v, hn::ShiftRight<8>(v)));
  return hn::Xor(v, hn::Or(difference, hn::ShiftLeft<8>(difference)));
}

/// The low byte's residual, in the places of the two bytes above it. With green lowest, no borrow can change green.
HWY_INLINE Vec green_share(Vec biased) {
  const Vec green = hn::Sub(low_byte(biased), all(0x80));
  return hn::Add(hn::ShiftLeft<8>(green), hn::ShiftLeft<16>(green));
}

/// Moves bit i of the low byte to bit 3i.
HWY_INLINE Vec spread(Vec v) {
  v = low_byte(v);
  v = hn::And(hn::Or(v, hn::ShiftLeft<8>(v)), all(0x00f00f));
  v = hn::And(hn::Or(v, hn::ShiftLeft<4>(v)), all(0x0c30c3));
  return hn::And(hn::Or(v, hn::ShiftLeft<2>(v)), all(0x249249));
}

HWY_INLINE Vec unspread(Vec v) {
  v = hn::And(v, all(0x249249));
  v = hn::And(hn::Or(v, hn::ShiftRight<2>(v)), all(0x0c30c3));
  v = hn::And(hn::Or(v, hn::ShiftRight<4>(v)), all(0x00f00f));
  return low_byte(hn::Or(v, hn::ShiftRight<8>(v)));
}

/// Morton order. The three channels tend to be equally long, and then one length serves them all.
HWY_INLINE Vec interleave(Vec v) {
  return hn::Or3(spread(v), hn::ShiftLeft<1>(spread(hn::ShiftRight<8>(v))),
                 hn::ShiftLeft<2>(spread(hn::ShiftRight<16>(v))));
}

HWY_INLINE Vec deinterleave(Vec v) {
  return hn::Or3(unspread(v), hn::ShiftLeft<8>(unspread(hn::ShiftRight<1>(v))),
                 hn::ShiftLeft<16>(unspread(hn::ShiftRight<2>(v))));
}

void zigzag_words(Values& values) {
  for (std::size_t i = 0, count = values.count; i < count; i += lanes()) {
    const Vec v = load(values, i);
    store(hn::Xor(hn::ShiftLeft<1>(v), hn::Sub(all(0), hn::ShiftRight<31>(v))), values, i);
  }
}

void unzigzag_words(Values& values) {
  for (std::size_t i = 0, count = values.count; i < count; i += lanes()) {
    const Vec v = load(values, i);
    store(hn::Xor(hn::ShiftRight<1>(v), hn::Sub(all(0), hn::And(v, all(1)))), values, i);
  }
}

void split_channels(Values& values, Values& alpha) {
  alpha.count = values.count;
  for (std::size_t i = 0, count = values.count; i < count; i += lanes()) {
    const Vec biased = swap_low_bytes(hn::Add(load(values, i), all(bias)));
    const Vec folded = zigzag_bytes(hn::Xor(hn::Sub(biased, green_share(biased)), all(bias)));
    store(interleave(folded), values, i);
    store(hn::ShiftRight<24>(folded), alpha, i);
  }
}

void join_channels(Values& values, const Values* alpha) {
  for (std::size_t i = 0, count = values.count; i < count; i += lanes()) {
    const Vec top_byte = alpha != nullptr ? hn::ShiftLeft<24>(load(*alpha, i)) : all(0);
    const Vec biased = hn::Xor(unzigzag_bytes(hn::Or(deinterleave(load(values, i)), top_byte)), all(bias));
    store(hn::Sub(swap_low_bytes(hn::Add(biased, green_share(biased))), all(bias)), values, i);
  }
}

}  // namespace
}  // namespace frusta::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::codec {

HWY_EXPORT(zigzag_words);
HWY_EXPORT(unzigzag_words);
HWY_EXPORT(split_channels);
HWY_EXPORT(join_channels);

void fold_depth(Values& residuals) { HWY_DYNAMIC_DISPATCH(zigzag_words)(residuals); }

void unfold_depth(Values& numbers) { HWY_DYNAMIC_DISPATCH(unzigzag_words)(numbers); }

void fold_color(Values& residuals, Values& alpha) { HWY_DYNAMIC_DISPATCH(split_channels)(residuals, alpha); }

void unfold_color(Values& numbers, const Values* alpha) { HWY_DYNAMIC_DISPATCH(join_channels)(numbers, alpha); }

}  // namespace frusta::codec
#endif
