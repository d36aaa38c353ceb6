// Every guess has the form (the pixel to the left, or nothing) + (something from the rows above), so that a row is
// rebuilt by running sums.
#include "codec/predictor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/linear.cpp"
#include <hwy/foreach_target.h>

#include "codec/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace frusta::codec::HWY_NAMESPACE {
namespace {

/// Which guess each pixel of a row takes.
struct Rules {
  /// left + up - up left
  std::uint32_t planar;
  /// up
  std::uint32_t column;
  /// 2 up - the pixel above that. These are in `column` too.
  std::uint32_t slope;
  /// Those whose guess holds the pixel to the left: `planar`, and the ones that take it alone.
  std::uint32_t linked;
  /// The anchor, for want of a neighbor.
  std::uint32_t alone;
};

template <bool follows_slopes>
HWY_INLINE Rules rules_of(const Coverage& coverage, int y) {
  const std::uint32_t left = coverage[y] & coverage[y] << 1;
  const std::uint32_t up = y >= 1 ? coverage[y - 1] : 0;
  const std::uint32_t two_up = y >= 2 ? coverage[y - 2] : 0;
  const std::uint32_t planar = follows_slopes ? left & up & up << 1 : 0;
  const std::uint32_t column = up & ~planar;
  return {.planar = planar,
          .column = column,
          .slope = follows_slopes ? column & two_up : 0,
          .linked = left & ~column,
          .alone = coverage[y] & ~left & ~up};
}

/// Rows above the tile are not covered, so any row stands in for them.
HWY_INLINE const std::uint32_t* row_of(const Plane& plane, int y) { return &plane[std::max(y, 0) * tile_side]; }

/// Any load but that of a whole vector would stall on a row that has just been stored.
HWY_INLINE Vec left_of(const std::uint32_t* row, int x) {
  const Vec v = hn::Load(d, row + x);
  if (x == 0) return rotate_up(v, 1);
  return rotate_up(hn::IfThenElse(mask_of(1U << (lanes() - 1)), hn::Load(d, row + x - lanes()), v), 1);
}

/// The part of the guesses that does not depend on their own row.
HWY_INLINE Vec from_above(const Plane& plane, int x, int y, const Rules& rules, const std::uint32_t* anchor) {
  const Vec up = hn::Load(d, row_of(plane, y - 1) + x);
  const Vec slope = hn::Sub(up, hn::Load(d, row_of(plane, y - 2) + x));
  Vec guess = hn::IfThenElseZero(mask_of(rules.column >> x), up);
  if (rules.alone != 0) guess = hn::IfThenElse(mask_of(rules.alone >> x), all(*anchor), guess);
  if (rules.slope == 0 && rules.planar == 0) return guess;
  guess = hn::IfThenElse(mask_of(rules.slope >> x), hn::Add(up, slope), guess);
  return hn::IfThenElse(mask_of(rules.planar >> x), hn::Sub(up, left_of(row_of(plane, y - 1), x)), guess);
}

/// The anchor is the first pixel of the last row that had one.
HWY_INLINE const std::uint32_t* anchor_in(const Coverage& coverage, const Plane& plane, int y) {
  return row_of(plane, y) + std::countr_zero(coverage[y]);
}

template <bool follows_slopes>
void subtract_guesses(const Coverage& coverage, const Plane& plane, std::uint32_t first, Values& residuals) {
  std::uint32_t* next = residuals.items.data();
  const std::uint32_t* anchor = &first;
  for (int y = 0; y < tile_side; ++y) {
    const std::uint32_t covered = coverage[y];
    if (covered == 0) continue;
    const Rules rules = rules_of<follows_slopes>(coverage, y);
    const std::uint32_t* row = row_of(plane, y);
    for (int x = 0; x < tile_side; x += lanes()) {
      if (bits_at(covered, x) == 0) continue;
      const Vec left = hn::IfThenElseZero(mask_of(rules.linked >> x), left_of(row, x));
      const Vec guess = hn::Add(left, from_above(plane, x, y, rules, anchor));
      put(hn::Sub(hn::Load(d, row + x), guess), bits_at(covered, x), next);
    }
    anchor = anchor_in(coverage, plane, y);
  }
  residuals.count = next - residuals.items.data();
}

template <bool follows_slopes>
void add_guesses(const Coverage& coverage, const Values& residuals, std::uint32_t first, PlaneFormat format,
                 Plane& plane) {
  const std::uint32_t* next = residuals.items.data();
  const std::uint32_t* anchor = &first;
  for (int y = 0; y < tile_side; ++y) {
    const std::uint32_t covered = coverage[y];
    if (covered == 0) continue;
    const Rules rules = rules_of<follows_slopes>(coverage, y);
    Vec pixels = all(0);
    for (int x = 0; x < tile_side; x += lanes()) {
      if (bits_at(covered, x) == 0) continue;
      const std::uint32_t linked = rules.linked >> x;
      const Vec carried = hn::IfThenElseZero(mask_of(linked & ~(linked + 1)), last_lane(pixels));
      const Vec steps = hn::Add(take(bits_at(covered, x), next), from_above(plane, x, y, rules, anchor));
      pixels = rules.linked == 0 ? steps : hn::Add(running_sums(steps, linked), carried);
      hn::Store(with_format(pixels, format), d, &plane[y * tile_side + x]);
    }
    anchor = anchor_in(coverage, plane, y);
  }
}

Predictor planar() { return {.subtract = subtract_guesses<true>, .add = add_guesses<true>}; }
Predictor nearest() { return {.subtract = subtract_guesses<false>, .add = add_guesses<false>}; }

}  // namespace
}  // namespace frusta::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frusta::codec {

HWY_EXPORT(planar);
HWY_EXPORT(nearest);

Predictor planar_predictor() { return HWY_DYNAMIC_DISPATCH(planar)(); }

Predictor nearest_predictor() { return HWY_DYNAMIC_DISPATCH(nearest)(); }

}  // namespace frusta::codec
#endif
