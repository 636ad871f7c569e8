// Overlap-save in one launch: each group loads a pair of tiles, transforms it, multiplies by the kernel's
// spectrum, transforms back and stores the valid part. A kernel that is deep, or too large for a tile, is
// PARTITIONED, and the products of its parts are summed before the one inverse transform.

#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "arith/complex.cl"
#include "arith/tile_pair.cl"
#include "group/fft.cl"
#include "group/spectrum.cl"
#include "group/pair_load.cl"
#include "group/pair_store.cl"

typedef struct {
  int count, down, across;  // Parts in all, and along y and x.
  int height, width;        // Taps in a part.
} Partition;

KERNEL faltung_tile_fft(SOURCE source, GLOBAL Output* RESTRICT output, Margins margins, Roots roots,
                        GLOBAL Element* RESTRICT spectrum, GLOBAL uint* alarm, const Frame frame,
                        const Partition partition, const Run run, const Real fill, const Real gain) {
  DECLARE_SHARED(Real, shared);
  const TilePair pair = locate_pair(&frame, group_index());
  Element values[VALUES];
  Element sums[VALUES];
  UNROLL for (int i = 0; i < VALUES; ++i) sums[i] = make_element(0, 0);

  KEEP_ROLLED for (int part = 0; part < (PARTITIONED ? partition.count : 1); ++part) {
    const int x = PARTITIONED ? part % partition.across * partition.width : 0;
    const int y = PARTITIONED ? part / partition.across % partition.down * partition.height : 0;
    const int z = PARTITIONED ? part / partition.across / partition.down : 0;
    if (PARTITIONED) synchronize_group();
    load_pair(values, shared, source, margins, alarm, &frame, pair, z, y, x, fill, run);
    forward_fft(values, shared, roots);
    if (run.holds_taps) store_spectrum(values, spectrum, group_index());
    MAY_LEAVE_IF(run.holds_taps);
    if (!run.holds_taps) multiply_by_spectrum(values, spectrum, part);
    UNROLL for (int i = 0; i < VALUES; ++i) sums[i] = PARTITIONED ? add(sums[i], values[i]) : values[i];
  }

  inverse_fft(sums, shared, roots);
  if (!run.holds_taps) store_pair(sums, output, &frame, pair, 0, 0, gain);
}
