// Measures the taps. A group takes a slice of one part of one kernel, and a share of the ways in which the
// lattice of probes may lie under that kernel.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;
#include "dialect/private_loops.cl"
#include "convolve/checks/level.cl"
#include "convolve/taps/layout.cl"
#include "convolve/taps/pieces.cl"
#include "convolve/taps/findings.cl"

#define LONGEST_PROBE 8

// As in src/ops/convolve/gpu/criteria.hpp. The first probes from `low` to `high` lie over the input for all
// outputs near its start, and the second for those near its end.
typedef struct {
  int taps;  // Of a complex kernel, only the real parts are weighed.
  int length, spacing;
  int low[2], high[2];
} ProbeReach;

typedef struct {
  ProbeReach z, y, x;
} ProbeReaches;

typedef struct {
  float norms[THREADS], squares[THREADS];
  uint exponent, signs, inner_weight, edge_weight;
} Shares;

FUNCTION Real least_under_probe(GLOBAL const Real* first, const ProbeReaches* probes, uint height,
                                uint width) {
  Real least = fabs(*first);
  PRIVATE_FOR (int row = 0; row < probes->z.length * probes->y.length; ++row) {
    GLOBAL const Real* const line =
        first + (row / probes->y.length * height + row % probes->y.length) * width;
    UNROLLED_FOR (int x = 0; x < LONGEST_PROBE; ++x)
      least = fmin(least, fabs(line[min(x, probes->x.length - 1)]));
  }
  return least;
}

FUNCTION bool reaches(const ProbeReach* axis, int end, int place) {
  return place >= axis->low[end] && place <= axis->high[end];
}

// The weights of the probes in one phase of the lattice: under the whole kernel, and the least of those under
// the taps that remain at each corner of the input.
FUNCTION void weigh_phase(SHARED Shares* shares, GLOBAL const Real* taps, const ProbeReaches* probes,
                          uint phase) {
  const int depth = probes->z.taps, height = probes->y.taps, width = probes->x.taps;
  const int first_x = phase % probes->x.spacing;
  const int first_y = phase / probes->x.spacing % probes->y.spacing;
  const int first_z = phase / probes->x.spacing / probes->y.spacing;
  Real whole = 0;
  Real corners[8];
  UNROLLED_FOR (int i = 0; i < 8; ++i) corners[i] = 0;
  PRIVATE_FOR (int z = first_z; z + probes->z.length <= depth; z += probes->z.spacing) {
    PRIVATE_FOR (int y = first_y; y + probes->y.length <= height; y += probes->y.spacing) {
      PRIVATE_FOR (int x = first_x; x + probes->x.length <= width; x += probes->x.spacing) {
        const Real least = least_under_probe(taps + (z * height + y) * width + x, probes, height, width);
        whole += least;
        UNROLLED_FOR (int i = 0; i < 8; ++i) {
          if (reaches(&probes->z, i & 1, z) && reaches(&probes->y, i >> 1 & 1, y) &&
              reaches(&probes->x, i >> 2, x))
            corners[i] += least;
        }
      }
    }
  }
  Real edge = whole;
  UNROLLED_FOR (int i = 0; i < 8; ++i) edge = fmin(edge, corners[i]);
  atomic_max(&shares->inner_weight, ~level_of(whole));
  atomic_max(&shares->edge_weight, ~level_of(edge));
}

FUNCTION uint sign_of(Real tap) {
  return !isfinite(tap) ? HAS_NON_FINITE_TAP
         : tap > 0      ? HAS_POSITIVE_TAP
         : tap < 0      ? HAS_NEGATIVE_TAP
                        : HAS_ZERO_TAP;
}

KERNEL faltung_convolve_taps_survey(GLOBAL const Real* RESTRICT stack, GLOBAL Findings* RESTRICT findings,
                                    const Pieces parts, const ProbeReaches probes, const uint slices) {
  DECLARE_SHARED(Shares, shares);
  const uint groups = volume_of(parts.counts) * slices;
  const uint own = group_index() % groups;
  GLOBAL const Real* const taps =
      stack + group_index() / groups * pitch_of_taps(volume_of(parts.kernel_extents));
  const uint first = own % slices * THREADS + thread_index();
  if (thread_index() == 0) shares->exponent = shares->signs = shares->inner_weight = shares->edge_weight = 0;
  synchronize_group();

  Real largest = 0;
  uint signs = 0;
  PRIVATE_FOR (uint within = first; within < parts.pitch; within += slices * THREADS) {
    const int tap = groups == slices ? (int)within : tap_of(&parts, own / slices, within);
    if (tap < 0) continue;
    signs |= sign_of(taps[tap]);
    largest = fmax(largest, fabs(taps[tap]));
  }
  atomic_or(&shares->signs, signs);
  if (largest > 0 && isfinite(largest)) atomic_max(&shares->exponent, (uint)(ilogb(largest) - NO_EXPONENT));
  const uint phases = probes.z.spacing * probes.y.spacing * probes.x.spacing;
  PRIVATE_FOR (uint phase = own * THREADS + thread_index(); phase < phases; phase += groups * THREADS)
    weigh_phase(shares, taps, &probes, phase);
  synchronize_group();

  Findings found = {
      (int)shares->exponent + NO_EXPONENT, 0, 0, shares->signs, shares->inner_weight, shares->edge_weight};
  PRIVATE_FOR (uint within = first; within < parts.pitch; within += slices * THREADS) {
    const int tap = groups == slices ? (int)within : tap_of(&parts, own / slices, within);
    const float scaled = tap < 0 ? 0.0f : (float)times_two_to(taps[tap], -found.exponent);
    found.norm += fabs(scaled);
    found.squares += scaled * scaled;
  }
  shares->norms[thread_index()] = found.norm;
  shares->squares[thread_index()] = found.squares;
  synchronize_group();
  if (thread_index() > 0) return;
  UNROLLED_FOR (int other = 1; other < THREADS; ++other) {
    found.norm += shares->norms[other];
    found.squares += shares->squares[other];
  }
  findings[group_index()] = found;
}
