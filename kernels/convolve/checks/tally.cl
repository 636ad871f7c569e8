// Tallies the samples that a group holds for a transform. The peak comes first, and a barrier later all that
// is measured against it.
// Takes: MAY_BE_NON_FINITE.

FUNCTION uint own_peak(const Element* values) {
  uint first = 0;
  uint second = 0;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    first = raised_level(first, values[i].x);
    second = raised_level(second, values[i].y);
  }
  return max(first, second);
}

// Samples that are not finite become zeros. Returns a bit for each that was NaN, in either tile.
FUNCTION PAIR_OF(uint) tally_peak(SHARED Court* court, Element* values) {
  PAIR_OF(uint) gaps;
  gaps.x = gaps.y = 0;
  uint peak = own_peak(values);
  if (MAY_BE_NON_FINITE && peak >= INFINITE_LEVEL) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      if (values[i].x != values[i].x) gaps.x |= 1U << i;
      if (values[i].y != values[i].y) gaps.y |= 1U << i;
      values[i] = make_element(values[i].x != values[i].x ? 0 : values[i].x,
                               values[i].y != values[i].y ? 0 : values[i].y);
    }
    peak = own_peak(values);
    atomic_or(&court->tally.findings,
              ((gaps.x | gaps.y) != 0 ? HOLDS_NAN : 0) | (peak == INFINITE_LEVEL ? HOLDS_INFINITY : 0));
    if (peak == INFINITE_LEVEL) {
      UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
        values[i] = make_element(isinf(values[i].x) ? 0 : values[i].x, isinf(values[i].y) ? 0 : values[i].y);
      }
      peak = own_peak(values);
    }
  }
  raise_to(&court->tally.peak, peak);
  return gaps;
}

FUNCTION void scale_values(Element* values, int exponent) {
  if (exponent == 0) return;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = scaled(values[i], two_to(exponent));
}

// The thread's squares over that of the peak. The values have been scaled as the peak demands.
FUNCTION float relative_squares(const Element* values, uint peak) {
  if (peak == 0) return 0;
  const Real inverse = quick_divide((Real)1, magnitude_at(peak) * two_to(-scaling_for(peak)));
  Element sums = make_element(0, 0);
  if (is_within(peak, EXTREME_EXPONENT / 2)) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      sums = make_element(fma(values[i].x, values[i].x, sums.x), fma(values[i].y, values[i].y, sums.y));
    }
    return (float)((sums.x + sums.y) * inverse * inverse);
  }
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const Element share = scaled(values[i], inverse);
    sums = make_element(fma(share.x, share.x, sums.x), fma(share.y, share.y, sums.y));
  }
  return (float)(sums.x + sums.y);
}

// Doubling drops the sign, and taking one off makes zero the largest.
FUNCTION void tally_faintest(SHARED Court* court, const Element* values) {
  uint least = ~0U;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    least = min(least, min(2 * top_word(values[i].x) - 1, 2 * top_word(values[i].y) - 1));
  }
  raise_to(&court->tally.faintest_sample, ~(least / 2 + 1));
}
