// One pass of an FFT, over lines whose length has no factor above 13. The output may be the input.
// Takes: INPUT_ACROSS, LAST_RADIX, LENGTH, OUTPUT_ACROSS, RADIX_0, STAGES, STORE_FORM, VALUES.

#define LOAD_COUNT RADIX_0
#define STORE_COUNT LAST_RADIX

#include "arith/complex.cl"
#include "fft/parts/lines.cl"
#include "thread/butterfly.cl"
#include "fft/parts/line_load.cl"
#include "fft/parts/line_store.cl"
#include "fft/parts/stockham.cl"

KERNEL faltung_fft_mixed(GLOBAL const Part* input, GLOBAL Part* output, Layout layout, Part sign,
                         Element scale, Factors roots, Factors turns, Factors weights, Factors spectrum) {
  DECLARE_SHARED(Part, shared);
  Element values[VALUES];

  const Line source = find_line(layout, false);
  const uint first_load = rank_in_line(INPUT_ACROSS);
  UNROLLED_FOR (int round = 0; round < CEIL_DIV(LENGTH / LOAD_COUNT, LINE_THREADS); ++round) {
    const uint first = first_load + round * LINE_THREADS;
    if (first >= LENGTH / LOAD_COUNT) continue;
    load_points(values + round * LOAD_COUNT, first, LENGTH / LOAD_COUNT, source, input, layout, sign, turns,
                weights);
  }

  stockham_fft(values, shared, roots);
  if (STAGES == 1 || STORE_FORM == FOLDED) synchronize_group_globally();

  const Line target = find_line(layout, true);
  const uint first_store = rank_in_line(OUTPUT_ACROSS);
  SHARED Element* const folded = folded_line(shared);
  UNROLLED_FOR (int round = 0; round < CEIL_DIV(LENGTH / STORE_COUNT, LINE_THREADS); ++round) {
    const uint first = first_store + round * LINE_THREADS;
    if (first >= LENGTH / STORE_COUNT) continue;
    store_points(values + round * STORE_COUNT, first, LENGTH / STORE_COUNT, target, output, layout, scale,
                 weights, folded);
  }
  if (STORE_FORM == FOLDED) {
    synchronize_group();
    unfold_line(folded, target, output, layout, turns);
  }
}
