FUNCTION Real flushed(Real sum, Real floor) { return fabs(sum) <= floor ? (Real)0 : sum; }

FUNCTION Real least_magnitude(const Element* sums) {
  Element least = make_element(fabs(sums[0].x), fabs(sums[0].y));
  UNROLL for (int i = 1; i < VALUES; ++i) least = make_element(fmin(least.x, fabs(sums[i].x)), fmin(least.y, fabs(sums[i].y)));
  return fmin(least.x, least.y);
}

// Sets sums under the noise floor to zero. Returns whether that removed more than the L2 bound allows.
FUNCTION bool flush(Element* sums, Verdict verdict) {
  Real removed = 0;
  if (2 * VALUES * verdict.floor <= verdict.allowance) {
    UNROLL for (int i = 0; i < VALUES; ++i) {
      sums[i] = make_element(flushed(sums[i].x, verdict.floor), flushed(sums[i].y, verdict.floor));
    }
    return false;
  }
  UNROLL for (int i = 0; i < VALUES; ++i) {
    if (fabs(sums[i].x) <= verdict.floor) removed += fabs(sums[i].x);
    if (fabs(sums[i].y) <= verdict.floor) removed += fabs(sums[i].y);
    sums[i] = make_element(flushed(sums[i].x, verdict.floor), flushed(sums[i].y, verdict.floor));
  }
  return removed > verdict.allowance;
}

// The gain that the store applies. Half of one that is out of range goes into the sums here.
FUNCTION Real take_gain(Element* sums, int exponent) {
  if (exponent > -EXPONENT_BIAS && exponent < EXPONENT_BIAS) return two_to(exponent);
  UNROLL for (int i = 0; i < VALUES; ++i) sums[i] = scaled(sums[i], two_to(exponent / 2));
  return two_to(exponent - exponent / 2);
}
