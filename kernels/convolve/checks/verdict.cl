// Whether a pair's transform keeps each of its pixels accurate. docs/internals/hard-data.md has the reasons.
// Takes: INTERPOLATE, JUDGED, OUTPUT_HOLDS_SUMS.

// What a pair holds. The first four are the reasons for which convolve/bands.cl takes it up.
#define IS_HARD 1U
#define HOLDS_NAN 2U
#define HOLDS_INFINITY 4U
#define LACKS_PROBES 8U  // Some lie in gaps, so the others do not answer for every window.
#define REASONS 15U
#define IS_CLIPPED 16U  // Some window reaches outside the input.

// An interpolation divides by weights, which amplifies the error of its sums. Their trust is the share of a
// pixel's tolerance which that error may take. A weight must be twice the trust, so less than this gains
// nothing.
#define LEAST_TRUST 0.025f

// What is known of a pair's finite samples. Minima are complemented, so that every word starts at 0 and only
// grows.
typedef struct {
  uint peak, faintest_probe, faintest_sample;
  float squares;  // Over that of the peak.
  uint findings;
} Tally;

#define REMOVAL_UNITS 256

// What to do with a pair's sums, in the units that the transform gives them.
typedef struct {
  Real floor;  // Sums up to this become zero. Negative where none need to.
  uint
      allowance;  // For the squares that one group may remove so, in units of the floor's over REMOVAL_UNITS.
  short exponent;  // Of the gain.
  short is_dense;  // The probes stand on the floor.
  Request
      request;  // To interpolate, with the least level that stands on the floor, and one that windows hold.
} Verdict;

// Samples are scaled only near the ends of the range, where a transform would overflow or lose digits.
#define EXTREME_EXPONENT (sizeof(Real) == 4 ? 90 : 900)
#define SCALING_EXPONENT (sizeof(Real) == 4 ? 64 : 512)

FUNCTION bool is_within(uint level, int exponent) {
  return level - ((uint)(EXPONENT_BIAS - exponent) << LEVEL_FRACTION_BITS) < (uint)(2 * exponent)
                                                                                 << LEVEL_FRACTION_BITS;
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

FUNCTION float weight_under_probes(SHARED const Criteria* criteria, uint findings) {
  return findings & LACKS_PROBES ? 0 : findings & IS_CLIPPED ? criteria->edge_weight : criteria->inner_weight;
}

// The pair has `samples` samples, and its sums are stored by `groups` groups. A kernel that `divides`
// interpolates by itself where NaN is a pair's only reason.
FUNCTION Verdict judge(SHARED const Criteria* criteria, Tally tally, float samples, float groups,
                       bool divides) {
  const float length = sqrt(tally.squares);
  const float share = criteria->per_peak * fmin(1.0f, criteria->spread * length) +
                      criteria->per_rms * fmin(1.0f, length * rsqrt(samples));
  const int scaling = scaling_for(tally.peak);
  // The level of a float64 is rounded down, which for the least subnormal ones is to 0.
  const Real peak = magnitude_at(tally.peak + (uint)LEVEL_WORD) * two_to(-scaling);
  const Real probe = magnitude_at(min(~tally.faintest_probe, tally.peak)) * two_to(-scaling);
  const Real faintest = magnitude_at(min(~tally.faintest_sample, tally.peak)) * two_to(-scaling);
  const Real floor = peak * share;
  const Real trusted = floor * criteria->trusted_per_floor;

  Verdict verdict;
  verdict.floor =
      probe * weight_under_probes(criteria, tally.findings) >= floor ? -1 : floor * criteria->norm;
  if (LEVEL_WORD > 0 && tally.peak == 0) verdict.floor = two_to(-EXPONENT_BIAS) * criteria->norm;
  // Without a flush the error is half as large, which may be enough. Nothing may be removed then.
  const bool may_flush = fmax(probe, faintest) >= trusted;
  const float allowed = quick_divide(criteria->flush_tolerance, share);
  verdict.allowance =
      may_flush ? (uint)fmin(allowed * allowed * quick_divide(tally.squares * REMOVAL_UNITS, groups), 0x1p30f)
                : 0;
  verdict.exponent = criteria->exponent + scaling;
  verdict.is_dense = 2 * probe >= trusted;
  verdict.request.trusted = verdict.request.faintest_probe = 0;
  bool is_easy = may_flush || verdict.is_dense;
  if (INTERPOLATE && (tally.findings & HOLDS_NAN)) {
    // Otherwise only sums that were stored as they are can be read back and divided.
    const bool is_divided = divides && (tally.findings & REASONS) == HOLDS_NAN;
    is_easy = (is_divided || OUTPUT_HOLDS_SUMS) && probe * criteria->most_trust >= trusted;
    verdict.request.trusted = level_of(trusted * two_to(scaling));
    verdict.request.faintest_probe = ~level_of(fmin(probe, trusted * (1 / LEAST_TRUST)) * two_to(scaling));
  }
  verdict.request.reasons = (tally.findings & REASONS) | (is_easy ? 0 : IS_HARD);
  return verdict;
}

// Where the problem is not JUDGED, every pair has this one.
FUNCTION Verdict acquittal(int exponent) {
  const Verdict verdict = {-1, 0, (short)exponent, 0, {0, 0, 0}};
  return verdict;
}

FUNCTION bool is_judged(Run run) { return JUDGED && !run.holds_taps; }

FUNCTION Request as_hard(Request request) {
  request.reasons |= IS_HARD;
  return request;
}

FUNCTION float trust_of(Request request) {
  return request.trusted == 0 ? 0 : share_of(request.trusted, ~request.faintest_probe);
}

// A smaller weight would amplify a sum's rounding past the tolerance.
FUNCTION Real least_safe_weight(SHARED const Criteria* criteria, float trust) {
  return fmax((Real)criteria->least_weight, 2 * trust * fabs(criteria->tap_sum));
}

// The factor that rescales a sum without the taps that are `missing`, or 0 where that is not safe.
FUNCTION Real rescaling(SHARED const Criteria* criteria, Real missing, float trust) {
  const Real weight = criteria->tap_sum - missing;
  const bool is_safe = fabs(weight) >= least_safe_weight(criteria, trust);
  return missing == 0 ? (Real)1 : is_safe ? quick_divide(criteria->tap_sum, weight) : (Real)0;
}
