// Adds up the partial sums of a kernel's gradient in a fixed order. They are `layers` of `count` kernels, and
// `slices` threads share the layers of one tap.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;

#include "dialect/private_loops.cl"
#include "arith/compensated_sum.cl"

KERNEL faltung_convolve_gradient_total(GLOBAL const Real* RESTRICT partial_sums, GLOBAL Real* RESTRICT totals,
                                       const Index first, const Index step, const uint taps, const uint count,
                                       const uint layers, const uint slices, const int sign,
                                       const uint is_added) {
  DECLARE_SHARED(Real, by_slice);
  const uint across = THREADS / slices, slice = thread_index() / across;
  const uint index = group_index() * across + thread_index() % across, pitch = count * taps;
  Real total = 0, block = 0;
  PRIVATE_FOR (uint turn = 0; turn < CEIL_DIV(layers, 4 * slices); ++turn) {
    Real terms[4];
    UNROLLED_FOR (int i = 0; i < 4; ++i) {
      const uint layer = (4 * turn + i) * slices + slice;
      terms[i] = 0;
      if (index < pitch && layer < layers) terms[i] = partial_sums[(Index)layer * pitch + index];
    }
    block += (terms[0] + terms[1]) + (terms[2] + terms[3]);
    carry_block(&total, &block);
  }
  by_slice[thread_index()] = total;
  synchronize_group();
  if (slice == 0 && index < pitch) {
    PRIVATE_FOR (uint other = 1; other < slices; ++other) {
      block += by_slice[other * across + thread_index()];
      carry_block(&total, &block);
    }
    GLOBAL Real* const own = totals + first + index / taps * step + index % taps;
    *own = is_added ? *own + sign * total : sign * total;
  }
}
