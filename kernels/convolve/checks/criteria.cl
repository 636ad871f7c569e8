// What tiles are judged by under one kernel. convolve/taps/criteria.cl derives it from the taps.

typedef struct {
  float per_peak, per_rms, spread, trusted_per_floor, flush_tolerance, inner_weight, edge_weight;
  float most_trust;
  float trusted;             // The least magnitude that stands on the floor of samples up to 1.
  int band_bins;             // How many bins of magnitude may share a transform.
  uint taps_are_strict;      // None is zero, and all have one sign.
  int exponent;              // The taps are transformed with this power of two taken out,
  float least_weight, norm;  // and these three are in those units.
  Real tap_sum;
} Criteria;

#define CRITERIA_WORDS (sizeof(Criteria) / 4)

// The terms of the noise floor for one part of the kernel, in the units of its sums.
typedef struct {
  Real per_peak, per_rms, spread;
} PartFloor;
