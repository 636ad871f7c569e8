// The direct sum, reading the input by plain loads.

#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"
#include "convolve/parts/direct_tile.cl"

KERNEL faltung_convolve_direct(SOURCE source, GLOBAL Output* RESTRICT output, OTHERS, Margins margins,
                               GLOBAL const Real* RESTRICT stack, TapBuffer patches, const Frame frame,
                               const Real fill, const Real tap_sum, const TapArguments taps) {
  DECLARE_SHARED(Real, tile);
  const Destination arrays = {output, first_other, second_other};
  convolve_tile(tile, source, arrays, margins, stack, patches, &taps, &frame, fill, tap_sum);
}
