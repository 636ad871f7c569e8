// One pass of an FFT by convolution's own power-of-two transform. The output may be the input.
//
// Lines that lie across the threads are stored straight from its bit-reversed order. With IS_CHIRPED, lines
// of any length are convolved with a chirp (Bluestein's algorithm), between two products with `weights`.
// Takes: INPUT_ACROSS, IS_CHIRPED, LINES, REGISTER_BITS, STORE_FORM, Y_BITS.

#define LOAD_COUNT (VALUES >> IS_CHIRPED)
#define STORE_COUNT LOAD_COUNT

#include "arith/complex.cl"
#include "dialect/streaming.cl"
#include "fft/parts/layout.cl"
#include "fft/parts/lines.cl"
#include "group/fft.cl"
#include "fft/parts/line_load.cl"
#include "fft/parts/line_store.cl"

KERNEL faltung_fft_binary(GLOBAL const Part* input, GLOBAL Part* output, Layout layout, Part sign,
                          Element scale, Factors roots, Factors turns, Factors weights, Factors spectrum) {
  DECLARE_SHARED(Part, shared);
  Element values[VALUES];
  const LineRange range = {group_index() * LINES, layout.lines};
  const uint rank = rank_in_line(INPUT_ACROSS);
  load_points(values, rank, LINE_THREADS, find_line(layout, range, false), input, layout, sign, turns,
              weights);
  UNROLLED_FOR (int i = LOAD_COUNT; i < VALUES; ++i) values[i] = make_element(0, 0);

  forward_fft(values, shared, roots);
  if (IS_CHIRPED) {
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = mul(values[i], spectrum[i * LINE_THREADS + rank]);
    inverse_fft(values, shared, roots);
  }
  // In place, no store may pass another thread's load.
  synchronize_group_globally();

  Element ordered[STORE_COUNT];
  UNROLLED_FOR (int i = 0; i < STORE_COUNT; ++i)
    ordered[i] = values[IS_CHIRPED ? i : reverse_bits(i, REGISTER_BITS)];
  const uint first = IS_CHIRPED ? rank : reverse_bits(rank, GREATER(Y_BITS - REGISTER_BITS, 0));
  const Line target = find_line(layout, range, true);
  store_points(ordered, first, LINE_THREADS, target, output, layout, scale, weights, folded_line(shared));
  if (STORE_FORM == FOLDED) {
    synchronize_group();
    unfold_line(folded_line(shared), target, output, layout, turns);
  }
}
