// Derives each kernel's criteria from what convolve/taps/survey.cl found, with a thread for each kernel.
// docs/internals/hard-data.md has the reasons.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;
#include "convolve/checks/level.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/taps/layout.cl"
#include "convolve/taps/findings.cl"

// What holds for any taps. As in src/ops/convolve/gpu/criteria.hpp.
typedef struct {
  float per_peak, per_rms_and_spread, trusted_per_floor, flush_tolerance, most_trust;
  uint kernels, taps, parts, slices, interpolates;
} Bounds;

// Of the kernel's sum. A smaller weight would lift the noise floor past the manual's bound on interpolated
// pixels.
#define LEAST_SHARE_OF_WEIGHT 0.05f

// The errors of lower bands add a little to that of a window's brightest.
#define WITH_LOWER_BANDS 1.1f

#define ALL_BINS 1024

FUNCTION Findings joined(GLOBAL const Findings* findings, uint count) {
  Findings all = {NO_EXPONENT, 0, 0, 0, 0, 0};
  for (uint i = 0; i < count; ++i) all.exponent = max(all.exponent, findings[i].exponent);
  for (uint i = 0; i < count; ++i) {
    const Findings some = findings[i];
    const float scale = ldexp(1.0f, some.exponent - all.exponent);
    all.norm += some.norm * scale;
    all.squares += some.squares * scale * scale;
    all.signs |= some.signs;
    all.inner_weight = max(all.inner_weight, some.inner_weight);
    all.edge_weight = max(all.edge_weight, some.edge_weight);
  }
  return all;
}

FUNCTION float spread_of(Findings found) { return found.norm > 0 ? sqrt(found.squares) / found.norm : 0; }

// A weight that overflowed vouches for nothing.
FUNCTION float share_of_norm(uint complement, Findings all) {
  if (~complement >= INFINITE_LEVEL || all.norm == 0) return 0;
  return (float)times_two_to(magnitude_at(~complement), -all.exponent) / all.norm;
}

// The weight below which its own error could take half of a pixel's tolerance. Taps of both signs can make a
// quotient much larger than any sample.
FUNCTION float least_weight(float sum, float norm, float trusted) {
  const bool has_one_sign = sum > 0.999f * norm;
  return fmax(LEAST_SHARE_OF_WEIGHT * sum,
              has_one_sign ? 2 * trusted * norm : sqrt(2 * trusted * norm * sum));
}

KERNEL faltung_convolve_taps_criteria(GLOBAL const Real* RESTRICT stack,
                                      GLOBAL const Findings* RESTRICT findings,
                                      GLOBAL Criteria* RESTRICT criteria, GLOBAL PartFloor* RESTRICT floors,
                                      const Bounds bounds) {
  const Index member = (Index)group_index() * THREADS + thread_index();
  if (member >= bounds.kernels) return;
  findings += member * bounds.parts * bounds.slices;
  Findings all = joined(findings, bounds.parts * bounds.slices);
  // With no floor every tile is easy, and the spectrum makes all its sums NaN.
  const bool is_finite = (all.signs & HAS_NON_FINITE_TAP) == 0;
  if (!is_finite) all.norm = all.squares = 0;
  if (all.norm == 0) all.exponent = 0;

  float unit_floor = 0;
  for (uint part = 0; part < bounds.parts; ++part) {
    const Findings found = joined(findings + part * bounds.slices, bounds.slices);
    const Real norm = all.norm == 0 ? (Real)0 : times_two_to((Real)found.norm, found.exponent - all.exponent);
    const float spread = all.norm == 0 ? 0 : spread_of(found);
    const PartFloor floor = {bounds.per_peak * norm, bounds.per_rms_and_spread * spread * norm, spread};
    floors[member * bounds.parts + part] = floor;
    unit_floor += (float)(floor.per_peak + floor.per_rms);
  }

  Criteria own;
  own.spread = spread_of(all);
  own.per_peak = is_finite ? bounds.per_peak : 0;
  own.per_rms = bounds.per_rms_and_spread * own.spread;
  own.trusted_per_floor = bounds.trusted_per_floor;
  own.flush_tolerance = bounds.flush_tolerance;
  own.inner_weight = share_of_norm(all.inner_weight, all);
  own.edge_weight = share_of_norm(all.edge_weight, all);
  own.most_trust = bounds.most_trust;
  own.trusted = all.norm == 0 ? 0.5f : bounds.trusted_per_floor * unit_floor / all.norm;
  const int exponents =
      -ilogb(WITH_LOWER_BANDS * own.trusted / (bounds.interpolates ? bounds.most_trust : 1)) - 1;
  own.band_bins = all.norm == 0 ? ALL_BINS : max(exponents / BIN_EXPONENTS, 1);
  own.taps_are_strict = all.signs == HAS_POSITIVE_TAP || all.signs == HAS_NEGATIVE_TAP;
  own.exponent = all.exponent;
  own.norm = all.norm;
  own.tap_sum = 0;
  if (bounds.interpolates)
    own.tap_sum =
        times_two_to(stack[member * pitch_of_taps(bounds.taps) + bounds.taps + SUM_OF_TAPS], -all.exponent);
  own.least_weight = least_weight((float)fabs(own.tap_sum), all.norm, own.trusted);
  criteria[member] = own;
}
