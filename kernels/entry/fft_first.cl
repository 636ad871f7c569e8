// The fft method's first pass: loads, converts and pads, transforms rows (or whole planes), and writes scratch.

#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "arith/complex.cl"
#include "arith/tile_pair.cl"
#include "group/fft.cl"
#include "group/pair_load.cl"
#include "group/block_rows.cl"

KERNEL faltung_fft_first(SOURCE source, GLOBAL Element* RESTRICT scratch, Margins margins, Roots roots,
                         GLOBAL uint* alarm, const Frame frame, const Wave wave, const Run run, const Real fill) {
  DECLARE_SHARED(Real, shared);
  const BlockRows rows = locate_rows(&frame, wave, wave.depth, wave.height);
  MAY_LEAVE_IF(rows.z >= pair_samples(&frame.z, rows.pair.first.z, rows.pair.second.z) ||
               rows.y >= pair_samples(&frame.y, rows.pair.first.y, rows.pair.second.y));
  Element values[VALUES];
  load_pair(values, shared, source, margins, alarm, &frame, rows.pair, rows.z, rows.y, 0, fill, run);
  forward_fft(values, shared, roots);
  GLOBAL Element* const own = scratch + rows.offset + thread_in_scratch();
  UNROLL for (int i = 0; i < VALUES; ++i) own[value_in_scratch(i)] = values[i];
}
