// Overlap-save in one launch: each group loads a pair of tiles, judges it, transforms it, multiplies by the kernel's
// spectrum, transforms back and stores the valid part. A kernel that is deep, or too large for a tile, is
// PARTITIONED, and the products of its parts are summed before the one inverse transform.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "arith/complex.cl"
#include "arith/tile_pair.cl"
#include "arith/level.cl"
#include "arith/verdict.cl"
#include "arith/worklist.cl"
#include "arith/report.cl"
#include "group/sum.cl"
#include "group/fft.cl"
#include "group/spectrum.cl"
#include "group/court.cl"
#include "group/probes.cl"
#include "group/tally.cl"
#include "group/pair_load.cl"
#include "thread/flush.cl"
#include "group/pair_store.cl"

// Without parts, entry/bands.cl has these very tiles.
FUNCTION void report_pair(GLOBAL Worklist* list, const TileGrid* grid, const Frame* frame, TilePair pair, uint reasons,
                          float trust) {
  if (PARTITIONED) {
    report(list, grid, frame, pair, 0, 0, 1, frame->y.step, reasons, trust, 0, 1);
  } else {
    enlist(list, group_index(), reasons, trust_bits(trust));
  }
}

// Most pairs pass on their peak and their probes, and are spared the rest of the tally.
FUNCTION Verdict judge_pair(SHARED Court* court, const Criteria* criteria, const Element* values, Real squares) {
  const float samples = 2 << TILE_BITS;
  const Tally loosest = {court->tally.peak, court->tally.faintest_probe, ~0U, samples, court->tally.findings};
  Verdict verdict = judge(criteria, loosest, samples, THREADS);
  MAY_SKIP_UNLESS((verdict.reasons & IS_HARD) || verdict.floor >= 0) {
    if (verdict.reasons & IS_HARD) tally_faintest(court, values);
    add_squares(court, relative_squares(values, squares, loosest.peak), samples);
    synchronize_group();
    verdict = judge(criteria, tally_in(court, samples), samples, THREADS);
  }
  return verdict;
}

KERNEL faltung_tile_fft(SOURCE source, GLOBAL Output* RESTRICT output, Margins margins, Roots roots,
                        GLOBAL Element* RESTRICT spectrum, GLOBAL Worklist* list, const Frame frame,
                        const Criteria criteria, const TileGrid grid, const Partition partition, const Run run,
                        const Real fill) {
  DECLARE_SHARED(Real, shared);
  SHARED Court* const court = open_court(shared);
  const TilePair pair = locate_pair(&frame, group_index());
  Element values[VALUES];
  Element sums[VALUES];
  UNROLL for (int i = 0; i < VALUES; ++i) sums[i] = make_element(0, 0);
  uint peak = 0;
  float squares = 0;

  KEEP_ROLLED for (int part = 0; part < ROUNDS(PARTITIONED ? partition.count : 1); ++part) {
    const Corner taps = first_tap(&partition, PARTITIONED ? part : 0);
    synchronize_group();
    load_pair(values, shared, source, margins, &frame, pair, taps.z, taps.y, taps.x, fill, run);
    read_probes(&court->tally.faintest_probe, 0, &court->tally.findings, source, &frame, &criteria, pair, 0,
                part == 0 && !run.holds_taps ? probes_in_tile(&criteria) : 0);
    const Real own_squares = tally_peak(court, values);
    synchronize_group();
    const uint earlier_peak = peak;
    peak = run.holds_taps ? 0 : court->tally.peak;
    if (PARTITIONED) {
      const float shrinking = share_of(earlier_peak, peak);
      squares = squares * shrinking * shrinking + relative_squares(values, own_squares, peak);
      tally_faintest(court, values);
      const int change = scaling_for(earlier_peak) - scaling_for(peak);
      if (change != 0) scale_values(sums, two_to(change));
    } else {
      const Verdict verdict = judge_pair(court, &criteria, values, own_squares);
      if (thread_index() == 0 && !run.holds_taps) {
        court->verdict = verdict;
        if (verdict.reasons != 0) report_pair(list, &grid, &frame, pair, verdict.reasons, verdict.trust);
      }
      MAY_LEAVE_IF((verdict.reasons & IS_HARD) && !run.holds_taps);
    }
    if (scaling_for(peak) != 0) scale_values(values, two_to(-scaling_for(peak)));
    forward_fft(values, shared, roots);
    if (run.holds_taps) store_spectrum(values, spectrum, group_index());
    MAY_LEAVE_IF(run.holds_taps);
    if (!run.holds_taps) multiply_by_spectrum(values, spectrum, part);
    UNROLL for (int i = 0; i < VALUES; ++i) sums[i] = PARTITIONED ? add(sums[i], values[i]) : values[i];
  }

  const float samples = (float)partition.count * (2 << TILE_BITS);
  if (PARTITIONED) add_squares(court, squares, samples);
  if (STAGES == 1) synchronize_group();
  inverse_fft(sums, shared, roots);
  Verdict verdict = court->verdict;
  if (PARTITIONED) {
    // Each sample counts once for each part that meets it, which the L2 bound must not.
    verdict = judge(&criteria, tally_in(court, samples), samples, (float)THREADS * partition.count);
    if (thread_index() == 0 && !run.holds_taps && verdict.reasons != 0) {
      report_pair(list, &grid, &frame, pair, verdict.reasons, verdict.trust);
    }
  }
  if (run.holds_taps) return;
  const bool lost_too_much = flush(sums, verdict);
  store_pair(sums, output, &frame, pair, 0, 0, take_gain(sums, verdict.exponent));
  if (lost_too_much && atomic_xchg(&court->has_reported, 1) == 0) report_pair(list, &grid, &frame, pair, IS_HARD, 0);
}
