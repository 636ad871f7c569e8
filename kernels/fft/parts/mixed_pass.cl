// One group's part of a pass over lines whose length has no factor above 13. The output may be the input.
// Takes: INPUT_ACROSS, LAST_RADIX, LENGTH, OUTPUT_ACROSS, RADIX_*, STAGES, STORE_FORM, VALUES.

#define LOAD_COUNT OF_PASS(JOIN(RADIX_, 0))
#define STORE_COUNT LAST_RADIX

#include "fft/parts/lines.cl"
#include "fft/parts/line_load.cl"
#include "fft/parts/line_store.cl"
#include "fft/parts/stockham.cl"

FUNCTION void transform_lines(GLOBAL const Part* input, GLOBAL Part* output, Layout layout, LineRange range,
                              Part sign, Element scale, Factors roots, Factors turns, Factors weights,
                              SHARED Part* shared) {
  Element values[VALUES];

  const Line source = find_line(layout, range, false);
  const uint first_load = rank_in_line(INPUT_ACROSS);
  UNROLLED_FOR (int round = 0; round < CEIL_DIV(LENGTH / LOAD_COUNT, LINE_THREADS); ++round) {
    const uint first = first_load + round * LINE_THREADS;
    if (first >= LENGTH / LOAD_COUNT) continue;
    load_points(values + round * LOAD_COUNT, first, LENGTH / LOAD_COUNT, source, input, layout, sign, turns,
                weights);
  }

  stockham_fft(values, shared, roots);
  if (STAGES == 1 || STORE_FORM == FOLDED) synchronize_group_globally();

  const Line target = find_line(layout, range, true);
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
