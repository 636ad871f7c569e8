// A bank's kernels share the transform of each pair of tiles, which convolve/fft_first.cl has left in scratch
// memory with its tally. Here a group takes one pair and one kernel through the product, the inverse and the
// store. The kernels of a pair follow one another, and so find it in the cache.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"
#include "arith/complex.cl"
#include "convolve/parts/tile_pair.cl"
#include "convolve/checks/level.cl"
#include "convolve/checks/worklist.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/checks/verdict.cl"
#include "group/sum.cl"
#include "group/fft.cl"
#include "convolve/parts/spectrum.cl"
#include "convolve/checks/court.cl"
#include "convolve/checks/flush.cl"
#include "convolve/checks/witness.cl"
#include "convolve/parts/pair_store.cl"
#include "convolve/parts/block_rows.cl"

// convolve/bands.cl has these very tiles, so a pair goes on its list by its number.
CAPPED_KERNEL faltung_convolve_bank(GLOBAL const Element* RESTRICT scratch, GLOBAL Output* RESTRICT output,
                                    OTHERS, Roots roots, GLOBAL const Element* RESTRICT spectra,
                                    SOURCE source, GLOBAL const Real* taps, GLOBAL const Criteria* criteria,
                                    GLOBAL const Tally* RESTRICT tallies, GLOBAL Worklist* list,
                                    const Frame frame, const Wave wave) {
  DECLARE_SHARED(Real, shared);
  const Destination arrays = {output, first_other, second_other};
  admit_next_kernel();
  const uint block = round_of(&frame, group_index());
  const uint pairs = (frame.x.tiles * frame.y.tiles * frame.z.tiles + 1) / 2;
  const uint image = (wave.first + block) / pairs;
  const uint item = (image - block) * frame.stack.count + group_index();
  const uint number = (item - image) * pairs + wave.first + block;
  const uint member = kernel_of(&frame, item);

  Element values[VALUES];
  GLOBAL const Element* const own = scratch + ((Index)block << TILE_BITS) + thread_in_scratch();
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = own[value_in_scratch(i)];
  SHARED Court* const court = court_in(shared);
  if (thread_index() == 0) {
    const Tally tally = tallies[block];
    court->removed = court->has_reported = court->zero = 0;
    court->criteria = criteria[member];
    court->verdict = judge(&court->criteria, tally, 2 << TILE_BITS, 1, false);
    if (court->verdict.request.reasons & IS_HARD) atomic_max(&list->brightest, tally.peak);
    if (court->verdict.request.reasons != 0) enlist(list, number, court->verdict.request);
  }
  multiply_by_spectrum(values, spectra, member);
  if (STAGES == 1) synchronize_group();
  inverse_fft(values, shared, roots);

  const Verdict verdict = court->verdict;
  MAY_LEAVE_IF(verdict.request.reasons & IS_HARD);
  const TilePair pair = locate_pair(&frame, number);
  const Products products = {source, taps, true};
  const bool is_spoiled = flush_doubtful(values, court, verdict, products, &frame, pair, no_shift());
  store_pair(values, arrays, &frame, pair, no_shift(), take_gain(values, verdict.exponent));
  if (is_spoiled && atomic_xchg(&court->has_reported, 1) == 0) enlist(list, number, as_hard(verdict.request));
}
