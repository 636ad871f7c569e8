// The fft method's last pass: transforms rows (or whole planes) of scratch back, crops, converts and stores.

#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/complex.cl"
#include "arith/tile_pair.cl"
#include "group/fft.cl"
#include "group/pair_store.cl"
#include "group/block_rows.cl"

KERNEL faltung_fft_last(GLOBAL const Element* RESTRICT scratch, GLOBAL Output* RESTRICT output, Roots roots,
                        const Frame frame, const Wave wave, const Real gain) {
  DECLARE_SHARED(Real, shared);
  const BlockRows rows = locate_rows(&frame, wave, frame.z.step, frame.y.step);
  MAY_LEAVE_IF(rows.z >= pair_outputs(&frame.z, rows.pair.first.z, rows.pair.second.z) ||
               rows.y >= pair_outputs(&frame.y, rows.pair.first.y, rows.pair.second.y));
  Element values[VALUES];
  GLOBAL const Element* const own = scratch + rows.offset + thread_in_scratch();
  UNROLL for (int i = 0; i < VALUES; ++i) values[i] = own[value_in_scratch(i)];
  inverse_fft(values, shared, roots);
  store_pair(values, output, &frame, rows.pair, rows.z, rows.y, gain);
}
