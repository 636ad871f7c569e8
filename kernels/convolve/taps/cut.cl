// Lays out each kernel's taps piece by piece. For a transform of 2^`levels` times `odd_factor` points they
// are divided by that length, and by the power of two that keeps the transform in range.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;
#include "convolve/checks/level.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/taps/layout.cl"
#include "convolve/taps/pieces.cl"

KERNEL faltung_convolve_taps_cut(GLOBAL const Real* RESTRICT taps, GLOBAL Real* RESTRICT cut,
                                 GLOBAL const Criteria* criteria, const Pieces pieces, const Index count,
                                 const uint is_transformed, const int levels, const int odd_factor) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= count) return;
  const uint piece = index / pieces.pitch;
  const uint member = piece / volume_of(pieces.counts);
  const int tap = tap_of(&pieces, piece % volume_of(pieces.counts), index - (Index)piece * pieces.pitch);
  Real value = tap < 0 ? (Real)0 : taps[member * pitch_of_taps(volume_of(pieces.kernel_extents)) + tap];
  if (is_transformed) value = times_two_to(value, -criteria[member].exponent - levels) / odd_factor;
  cut[index] = value;
}
