// Tallies the samples that a group holds for a transform. The peak comes first, and a barrier later all that is
// measured against it.

// What one thread has seen.
typedef struct {
  Real peak, squares;
} Seen;

FUNCTION Seen look_at(const Element* values) {
  Element peaks = make_element(0, 0);
  Element squares = make_element(0, 0);
  UNROLL for (int i = 0; i < VALUES; ++i) {
    peaks = make_element(fmax(peaks.x, fabs(values[i].x)), fmax(peaks.y, fabs(values[i].y)));
    squares = make_element(fma(values[i].x, values[i].x, squares.x), fma(values[i].y, values[i].y, squares.y));
  }
  Seen seen;
  seen.peak = fmax(peaks.x, peaks.y);
  seen.squares = squares.x + squares.y;
  return seen;
}

FUNCTION Real finite_part(Real value) { return fabs(value) < magnitude_at(INFINITE_LEVEL) ? value : (Real)0; }

// Samples that are not finite become zeros. Returns the thread's sum of squares, which may be out of range.
FUNCTION Real tally_peak(SHARED Court* court, Element* values) {
  Seen seen = look_at(values);
  const uint findings = (seen.squares != seen.squares ? HOLDS_NAN : 0) | (level_of(seen.peak) == INFINITE_LEVEL ? HOLDS_INFINITY : 0);
  if (MAY_BE_NON_FINITE && findings != 0) {
    atomic_or(&court->tally.findings, findings);
    UNROLL for (int i = 0; i < VALUES; ++i) values[i] = make_element(finite_part(values[i].x), finite_part(values[i].y));
    seen = look_at(values);
  }
  raise_to(&court->tally.peak, level_of(seen.peak));
  return seen.squares;
}

FUNCTION void scale_values(Element* values, Real factor) {
  UNROLL for (int i = 0; i < VALUES; ++i) values[i] = scaled(values[i], factor);
}

// The thread's squares over that of the peak. They are summed again where `squares` has left the range.
FUNCTION float relative_squares(const Element* values, Real squares, uint peak) {
  if (peak == 0) return 0;
  const Real scale = two_to(-scaling_for(peak));
  const Real inverse = 1 / (magnitude_at(peak) * scale);
  if (is_within(peak, EXTREME_EXPONENT / 2)) return (float)(squares * inverse * inverse);
  Real sum = 0;
  UNROLL for (int i = 0; i < VALUES; ++i) {
    const Element share = scaled(scaled(values[i], scale), inverse);
    sum = fma(share.x, share.x, fma(share.y, share.y, sum));
  }
  return (float)sum;
}

// Doubling drops the sign, and taking one off makes zero the largest.
FUNCTION void tally_faintest(SHARED Court* court, const Element* values) {
  uint least = ~0U;
  UNROLL for (int i = 0; i < VALUES; ++i) least = min(least, min(2 * top_word(values[i].x) - 1, 2 * top_word(values[i].y) - 1));
  raise_to(&court->tally.faintest_sample, ~(least / 2 + 1));
}
