// One pass of an FFT, over lines whose length has no factor above 13. The output may be the input.
// Takes: LINES.

#define OF_PASS(name) name

#include "arith/complex.cl"
#include "arith/odd_roots.cl"
#include "dialect/streaming.cl"
#include "fft/parts/layout.cl"
#include "thread/butterfly.cl"
#include "fft/parts/mixed_pass.cl"

KERNEL faltung_fft_mixed(GLOBAL const Part* input, GLOBAL Part* output, Layout layout, Part sign,
                         Element scale, Factors roots, Factors turns, Factors weights, Factors spectrum) {
  DECLARE_SHARED(Part, shared);
  const LineRange range = {group_index() * LINES, layout.lines};
  transform_lines(input, output, layout, range, sign, scale, roots, turns, weights, shared);
}
