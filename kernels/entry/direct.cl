// The direct sum, reading the input by plain loads.

#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "group/direct_tile.cl"

KERNEL faltung_direct(SOURCE source, GLOBAL Output* RESTRICT output, Margins margins, TapBuffer stored_taps,
                      const Frame frame, const Real fill, const Real tap_sum, const TapArguments taps) {
  DECLARE_SHARED(Real, tile);
  convolve_tile(tile, source, output, margins, stored_taps, &taps, &frame, fill, tap_sum);
}
