// The fft method's passes along y or z, in place on scratch, with a strip for each group. The innermost pass
// is both FORWARD and INVERSE. Its first group in each block also judges the block, from the tallies of the
// first pass. In a BANK, the passes before it serve all kernels, and leave their blocks in `sources`.
// Takes: ALONG_Z, BAND_BITS, BANK, BORROWS, FORWARD, INVERSE, JUDGED, PITCH, X_BITS, REAL_TYPE.

typedef REAL_TYPE Real;
#include "dialect/private_loops.cl"
#include "convolve/parts/frame.cl"
#include "arith/complex.cl"
#include "convolve/parts/tile_pair.cl"
#include "convolve/checks/level.cl"
#include "convolve/checks/worklist.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/checks/verdict.cl"
#include "convolve/checks/report.cl"
#include "group/sum.cl"
#include "group/fft.cl"
#include "group/segments.cl"
#include "convolve/parts/spectrum.cl"
#include "convolve/parts/strip.cl"
#include "convolve/parts/block_spans.cl"
#include "convolve/parts/wave.cl"
#include "convolve/checks/court.cl"

// Strips run in bundles, and each bundle through all blocks: neighbours share memory pages, and blocks share
// the spectrum while it is in the cache.
#define BUNDLE 8

// A block's own tallies, and then those of the rows that it borrows.
typedef struct {
  GLOBAL const Tally *own, *borrowed;
  uint own_count, count;
} Tallies;

// The lender's groups read the probes of their own block.
FUNCTION Tally tally_at(Tallies tallies, uint index) {
  if (!BORROWS || index < tallies.own_count) return tallies.own[index];
  Tally tally = tallies.borrowed[index - tallies.own_count];
  tally.faintest_probe = 0;
  tally.findings &= HOLDS_NAN | HOLDS_INFINITY;
  return tally;
}

// Rows that were scaled differently cannot share a transform, so they make a block hard.
FUNCTION Verdict judge_block(SHARED Real* shared, Tallies tallies, GLOBAL const Criteria* criteria,
                             float samples, GLOBAL Worklist* list) {
  SHARED Court* const court = open_court(shared);
  if (thread_index() == 0) court->criteria = *criteria;
  synchronize_group();
  PRIVATE_FOR (uint index = thread_index(); index < tallies.count; index += THREADS) {
    const Tally tally = tally_at(tallies, index);
    raise_to(&court->tally.peak, tally.peak);
    raise_to(&court->tally.faintest_probe, tally.faintest_probe);
    raise_to(&court->tally.faintest_sample, tally.faintest_sample);
    if (tally.findings != 0) atomic_or(&court->tally.findings, tally.findings);
  }
  synchronize_group();
  float squares = 0;
  PRIVATE_FOR (uint index = thread_index(); index < tallies.count; index += THREADS) {
    const Tally tally = tally_at(tallies, index);
    const float share = share_of(tally.peak, court->tally.peak);
    squares += tally.squares * share * share;
    if (tally.peak != 0 && scaling_for(tally.peak) != scaling_for(court->tally.peak))
      atomic_or(&court->tally.findings, IS_HARD);
  }
  add_squares(court, court->tally.peak == 0 ? 0 : squares, samples);
  synchronize_group();
  const Verdict verdict =
      judge(&court->criteria, tally_in(court, samples), samples, max(tallies.count, 1U), false);
  if (thread_index() == 0 && (verdict.request.reasons & IS_HARD))
    atomic_max(&list->brightest, court->tally.peak);
  return verdict;
}

FUNCTION void transform_lines(uint group, SHARED Real* shared, GLOBAL const Element* sources,
                              GLOBAL Element* RESTRICT scratch, GLOBAL Element* RESTRICT spectra, Roots roots,
                              GLOBAL const Criteria* RESTRICT criteria, GLOBAL const Tally* RESTRICT tallies,
                              GLOBAL Verdict* RESTRICT verdicts, GLOBAL Worklist* list, const Frame* frame,
                              const TileGrid* grid, Wave wave, Run run) {
  const uint strips = PITCH >> X_BITS;
  const uint bundle = LESSER(strips & -strips, BUNDLE);
  const uint block = group / bundle % wave.count;
  const uint line = group / bundle / wave.count * bundle + group % bundle;
  const uint strip = line % strips;
  const uint plane = line / strips;

  const TilePair pair = locate_block(frame, wave.first + block);
  const BlockSpans spans = spans_of(frame, pair, wave, run);
  MAY_LEAVE_IF(!ALONG_Z && (FORWARD ? !holds(spans.planes, plane) : (int)plane >= spans.kept_planes));

  const uint member = kernel_of(frame, pair.first.item);
  const bool is_shared = BANK && FORWARD && !run.holds_taps;
  const uint source = is_shared ? rounds_in(frame, wave.first + block) - rounds_in(frame, wave.first) : block;
  const uint lender = to_lender(frame, pair, block, wave, run);
  const bool judges = line == 0 && !run.holds_taps;
  if (JUDGED && FORWARD && INVERSE)
    MAY_SKIP_UNLESS (judges) {
      const uint pitch = depth_of(wave) * (wave.height / wave.outer_rows);
      const uint planes = judges ? length_of(spans.planes) : 0;
      const Tallies found = {
          tallies + source * pitch, tallies + (source + lender) * pitch,
          planes * length_of(bands_over(without_borrowed(spans.rows, lender, frame), wave.outer_rows)),
          planes * length_of(bands_over(spans.rows, wave.outer_rows))};
      const Verdict verdict = judge_block(shared, found, criteria + member,
                                          2.0f * depth_of(wave) * wave.height * wave.width, list);
      if (judges && thread_index() == 0) verdicts[block] = verdict;
      if (judges && verdict.request.reasons != 0) {
        report(list, grid, frame, pair, 0, 0, frame->z.step, frame->y.step, verdict.request, thread_index(),
               THREADS);
      }
    }

  const Index block_points = (Index)depth_of(wave) * wave.height * wave.width;
  const Index start = (Index)plane * wave.height * wave.width + (strip << (X_BITS + BAND_BITS));
  GLOBAL Element* const first = scratch + block * block_points + start;
  GLOBAL Element* const spectrum = spectra + (run.holds_taps ? wave.first + block : member) * block_points;
  GLOBAL const Element* const from = is_shared ? sources + source * block_points + start : first;
  const Index to_borrowed = lender > 0 ? lender * block_points - (Index)frame->y.step * PITCH : 0;
  const StripPlaces places = {from,          from + to_borrowed, first + start_of_results(frame, wave, run),
                              frame->y.step, BAND_BITS,          BORROWS};
  transform_strip_at(places, shared, roots, spectrum, strip, ALONG_Z ? spans.planes : spans.rows,
                     ALONG_Z ? spans.kept_planes : spans.kept_rows, FORWARD, INVERSE, run.holds_taps);
}

KERNEL faltung_convolve_fft_middle(GLOBAL const Element* sources, GLOBAL Element* RESTRICT scratch,
                                   GLOBAL Element* RESTRICT spectra, Roots roots,
                                   GLOBAL const Criteria* RESTRICT criteria,
                                   GLOBAL const Tally* RESTRICT tallies, GLOBAL Verdict* RESTRICT verdicts,
                                   GLOBAL Worklist* list, GLOBAL const Worklist* gate, const Frame given,
                                   const TileGrid grid, const Wave wave, const Run run) {
  DECLARE_SHARED(Part, shared);
  admit_next_kernel();
  await_earlier_kernel();
  MAY_LEAVE_IF(is_spared(gate, run));
  const Frame frame = with_known_depth(given);
  uint group = group_index();
  do {
    transform_lines(group, shared, sources, scratch, spectra, roots, criteria, tallies, verdicts, list,
                    &frame, &grid, wave, run);
  } while (goes_on(&group, wave));
}
