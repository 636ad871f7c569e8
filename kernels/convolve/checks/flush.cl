FUNCTION Real flushed(Real sum, Real floor) { return fabs(sum) <= floor ? (Real)0 : sum; }

FUNCTION Real least_magnitude(const Element* sums) {
  Element least = make_element(fabs(sums[0].x), fabs(sums[0].y));
  UNROLLED_FOR (int i = 1; i < VALUES; ++i) {
    least = make_element(fmin(least.x, fabs(sums[i].x)), fmin(least.y, fabs(sums[i].y)));
  }
  return fmin(least.x, least.y);
}

// Sets sums under the noise floor to zero. Returns the squares that this removed, as `Verdict.allowance`
// counts them, or 0 where they cannot matter.
FUNCTION uint flush(Element* sums, Verdict verdict) {
  if (2 * VALUES * THREADS * REMOVAL_UNITS <= verdict.allowance) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      sums[i] = make_element(flushed(sums[i].x, verdict.floor), flushed(sums[i].y, verdict.floor));
    }
    return 0;
  }
  const Real inverse = quick_divide((Real)1, fmax(verdict.floor, two_to(-EXPONENT_BIAS)));
  Real removed = 0;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const Element shares = scaled(sums[i], inverse);
    if (fabs(sums[i].x) <= verdict.floor) removed = fma(shares.x, shares.x, removed);
    if (fabs(sums[i].y) <= verdict.floor) removed = fma(shares.y, shares.y, removed);
    sums[i] = make_element(flushed(sums[i].x, verdict.floor), flushed(sums[i].y, verdict.floor));
  }
  return (uint)ceil(removed * REMOVAL_UNITS);
}

// The gain that the store applies. Half of one that is out of range goes into the sums here.
FUNCTION Real take_gain(Element* sums, int exponent) {
  if (exponent > -EXPONENT_BIAS && exponent < EXPONENT_BIAS) return two_to(exponent);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) sums[i] = scaled(sums[i], two_to(exponent / 2));
  return two_to(exponent - exponent / 2);
}
