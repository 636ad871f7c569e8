// Whether a pair's transform can answer for each of its pixels. docs/accuracy.md gives the reasoning.

// What a pair holds. The first three are the reasons for which entry/bands.cl takes it up.
#define IS_HARD 1U
#define HOLDS_NAN 2U
#define HOLDS_INFINITY 4U
#define REASONS 7U
#define IS_CLIPPED 8U  // Some window reaches outside the input.

typedef struct {
  int length, spacing, first_length, last_length;
  uint count, reciprocal, shift;  // Probes in a whole tile, and division by that.
} ProbeAxis;

// As in src/convolve/gpu/criteria.hpp, which takes them from NoiseFloor and Probes.
typedef struct {
  ProbeAxis z, y, x;
  float per_peak, per_rms, spread, trusted_per_floor, flush_tolerance, inner_weight, edge_weight;
  float most_trust;  // Under interpolation, the share of the tolerance that the sum of the values may use.
  float norm;        // The 1-norm of the taps as they were transformed,
  int exponent;      // and the power of two that was taken out of them.
} Criteria;

// What is known of a pair's finite samples. Minima are complemented, so that every word starts at 0 and only grows.
typedef struct {
  uint peak, faintest_probe, faintest_sample;
  float squares;  // Over that of the peak.
  uint findings;
} Tally;

// What to do with a pair's sums, in the units that the transform gives them.
typedef struct {
  Real floor;      // Sums up to this become zero. Negative where none need to.
  Real allowance;  // For the magnitudes that one thread may remove so.
  int exponent;    // Of the gain.
  uint reasons;
  float trust;  // The share of each pixel's tolerance that its error may take.
} Verdict;

// Samples are scaled only near the ends of the range, where a transform would overflow or lose digits.
#define EXTREME_EXPONENT (sizeof(Real) == 4 ? 90 : 900)
#define SCALING_EXPONENT (sizeof(Real) == 4 ? 64 : 512)

FUNCTION bool is_within(uint level, int exponent) {
  return level - ((uint)(EXPONENT_BIAS - exponent) << LEVEL_FRACTION_BITS) < (uint)(2 * exponent) << LEVEL_FRACTION_BITS;
}

// The power of two to take out of samples with this peak.
FUNCTION int scaling_for(uint peak) {
  if (peak == 0 || is_within(peak, EXTREME_EXPONENT)) return 0;
  return peak >> LEVEL_FRACTION_BITS > EXPONENT_BIAS ? SCALING_EXPONENT : -SCALING_EXPONENT;
}

FUNCTION float share_of(uint level, uint peak) {
  if (level >= peak) return 1;
  const Real scale = two_to(-scaling_for(peak));
  return (float)(magnitude_at(level) * scale / (magnitude_at(peak) * scale));
}

// The pair has `samples` samples, and its sums are stored by `threads` threads.
FUNCTION Verdict judge(const Criteria* criteria, Tally tally, float samples, float threads) {
  const float length = sqrt(tally.squares);
  const float floor = criteria->per_peak * fmin(1.0f, criteria->spread * length) +
                      criteria->per_rms * fmin(1.0f, sqrt(tally.squares / samples));
  const float trusted = floor * criteria->trusted_per_floor;
  const float probe = share_of(~tally.faintest_probe, tally.peak);
  const bool divides = INTERPOLATE && (tally.findings & HOLDS_NAN);
  // Only sums that were stored as they are can be read back and divided.
  const bool is_easy = divides ? OUTPUT_IS_REAL && tally.peak > 0 && probe * criteria->most_trust >= trusted
                               : probe >= trusted || share_of(~tally.faintest_sample, tally.peak) >= trusted;
  const float weight = tally.findings & IS_CLIPPED ? criteria->edge_weight : criteria->inner_weight;

  const int scaling = scaling_for(tally.peak);
  const Real unit = magnitude_at(tally.peak) * two_to(-scaling) * criteria->norm;
  Verdict verdict;
  verdict.floor = probe * weight > floor || tally.peak == 0 ? -1 : unit * floor;
  // No square that is removed exceeds the floor times its magnitude.
  verdict.allowance = unit * (criteria->flush_tolerance / floor * criteria->flush_tolerance * tally.squares / threads);
  verdict.exponent = criteria->exponent + scaling;
  verdict.reasons = (tally.findings & REASONS) | (is_easy ? 0 : IS_HARD);
  verdict.trust = divides && is_easy ? trusted / probe : 0;
  return verdict;
}
