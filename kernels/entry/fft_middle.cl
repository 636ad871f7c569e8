// The fft method's passes along y or z, in place on scratch. A group has a strip of 2^X_BITS neighbouring lines.
// The innermost pass is both FORWARD and INVERSE, with the product in between. Samples known to be zero are not
// read, and outputs that will be cropped are not written.

typedef REAL_TYPE Real;
#include "arith/frame.cl"
#include "arith/complex.cl"
#include "arith/tile_pair.cl"
#include "group/fft.cl"
#include "group/spectrum.cl"

// Strips run in bundles, and each bundle through all blocks: neighbours share memory pages, and blocks share the
// spectrum while it is in the cache.
#define BUNDLE 16

KERNEL faltung_fft_middle(GLOBAL Element* RESTRICT scratch, GLOBAL Element* RESTRICT spectrum, Roots roots,
                          const Frame frame, const Wave wave, const Run run) {
  DECLARE_SHARED(Part, shared);
  const uint strips = PITCH >> X_BITS;
  const uint bundle = LESSER(strips, BUNDLE);
  const uint block = group_index() / bundle % wave.count;
  const uint line = group_index() / bundle / wave.count * bundle + group_index() % bundle;
  const uint strip = line % strips;
  const uint plane = line / strips;

  const TilePair pair = locate_pair(&frame, wave.first + block);
  const int planes_in = pair_samples(&frame.z, pair.first.z, pair.second.z);
  const int planes_out = pair_outputs(&frame.z, pair.first.z, pair.second.z);
  MAY_LEAVE_IF(!ALONG_Z && (int)plane >= (FORWARD ? planes_in : planes_out));
  const int filled = ALONG_Z ? planes_in : pair_samples(&frame.y, pair.first.y, pair.second.y);
  const int kept = ALONG_Z ? planes_out : pair_outputs(&frame.y, pair.first.y, pair.second.y);

  GLOBAL Element* const first = scratch + ((Index)block * wave.depth + plane) * wave.height * wave.width + (strip << X_BITS);
  const int entry = FORWARD ? 0 : STAGES - 1;
  const int exit = INVERSE ? 0 : STAGES - 1;
  Element values[VALUES];

  const int entry_row = row_of(thread_position(entry));
  GLOBAL const Element* const source = first + (Index)entry_row * PITCH + column_of(thread_position(entry));
  UNROLL for (int i = 0; i < VALUES; ++i) {
    const uint position = value_position(entry, i);
    values[i] = make_element(0, 0);
    if (!FORWARD || row_of(position) < filled - entry_row) {
      values[i] = source[(Index)row_of(position) * PITCH + column_of(position)];
    }
  }

  if (FORWARD) forward_fft(values, shared, roots);
  if (FORWARD && INVERSE) {
    if (run.holds_taps) store_spectrum(values, spectrum, strip);
    MAY_LEAVE_IF(run.holds_taps);
    multiply_by_spectrum(values, spectrum, strip);
  }
  if (INVERSE) inverse_fft(values, shared, roots);
  if (entry != exit) synchronize_group_globally();  // Threads overwrite what others read.

  const int exit_row = row_of(thread_position(exit));
  GLOBAL Element* const destination = first + (Index)exit_row * PITCH + column_of(thread_position(exit));
  UNROLL for (int i = 0; i < VALUES; ++i) {
    const uint position = value_position(exit, i);
    if (!INVERSE || row_of(position) < kept - exit_row) {
      destination[(Index)row_of(position) * PITCH + column_of(position)] = values[i];
    }
  }
}
