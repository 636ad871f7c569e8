// The fft method's first pass: loads, converts and pads, transforms rows (or whole planes), and writes
// scratch. Each group also leaves a tally of its rows and of its share of the block's probes, for the middle
// pass to judge.
//
// With PARTS, each part of a complex block is probed as a real one, and the better part answers for both.
// Takes: CLOSES_GATE, JUDGED, PARTS, ROW_STEP, UNPAIRED.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "arith/complex.cl"
#include "convolve/parts/tile_pair.cl"
#include "convolve/checks/level.cl"
#include "convolve/checks/worklist.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/checks/verdict.cl"
#include "group/sum.cl"
#include "group/fft.cl"
#include "group/segments.cl"
#include "convolve/checks/court.cl"
#include "convolve/checks/probes.cl"
#include "convolve/checks/tally.cl"
#include "convolve/parts/pair_load.cl"
#include "convolve/parts/block_rows.cl"
#include "convolve/parts/block_spans.cl"
#include "convolve/parts/wave.cl"
#include "convolve/parts/plane_layout.cl"

FUNCTION void transform_rows(uint group, SHARED Real* shared, SOURCE source, GLOBAL Element* RESTRICT scratch,
                             Margins margins, Roots roots, GLOBAL Tally* RESTRICT tallies, const Frame* frame,
                             const ProbeLattice* lattice, Wave wave, Run run, Real fill) {
  BlockRows rows = locate_rows(frame, wave, group, depth_of(wave), wave.height);
  if (PARTS) rows.pair.second = rows.pair.first;
  const BlockSpans spans = spans_of(frame, rows.pair, wave, run);
  const Span bands = bands_over(
      without_borrowed(spans.rows, to_lender(frame, rows.pair, rows.block, wave, run), frame), TILE_ROWS);
  const bool is_needed = holds(spans.planes, rows.z) && holds(bands, rows.y / TILE_ROWS);
  MAY_LEAVE_IF(!is_needed);
  SHARED Court* const court = JUDGED ? open_court(shared) : court_in(shared);
  SHARED uint* const imaginary_probe = &court->removed;  // Only the last pass removes anything.
  if (JUDGED) synchronize_group();

  // The probes come before the samples, which leave no registers for them.
  const uint member =
      is_needed ? (rows.z - spans.planes.first) * length_of(bands) + rows.y / TILE_ROWS - bands.first : 0;
  const uint probes = is_needed && !run.holds_taps ? probes_in_tile(lattice) : 0;
  if (JUDGED && member < CEIL_DIV(probes, PROBE_READERS)) {
    // In whole rounds, which most groups are then spared.
    const uint share =
        CEIL_DIV(probes, length_of(spans.planes) * length_of(bands) * PROBE_READERS) * PROBE_READERS;
    UNROLLED_FOR (int part = 0; part < (PARTS ? 2 : 1); ++part) {
      read_probes(part == 0 ? &court->tally.faintest_probe : imaginary_probe, 0, &court->tally.findings,
                  source + part, frame, lattice, rows.pair, member * share,
                  min((member + 1) * share, probes));
    }
  }

  Element values[VALUES];
  const Shift shift = shift_to_row(rows.z, rows.y, run);
  TilePair loaded = rows.pair;
  if (UNPAIRED && !PARTS) loaded.second.x = loaded.first.x + ROW_STEP;  // The second half of a folded row.
  load_tiles(values, shared, source, margins, frame, loaded, shift.z, shift.y, shift.x, fill, run, PARTS);
  if (JUDGED) {
    if (!run.holds_taps) tally_peak(court, values);  // Taps that are not finite must reach the spectrum.
    tally_faintest(court, values);
    synchronize_group();
    const uint peak = run.holds_taps ? 0 : court->tally.peak;
    scale_values(values, -scaling_for(peak));
    add_squares(court, relative_squares(values, peak), 2 * TILE_POINTS);
  }

  if (STAGES == 1) synchronize_group();
  forward_lines(values, shared, roots);
  write_rows(values, scratch, rows);
  if (JUDGED && thread_index() == 0 && is_needed) {
    Tally tally = tally_in(court, 2 * TILE_POINTS);
    if (PARTS) tally.faintest_probe = min(tally.faintest_probe, *imaginary_probe);
    tallies[rows.block * depth_of(wave) * (wave.height / TILE_ROWS) + member] = tally;
  }
}

// A first try begins by forgetting what the last one listed.
FUNCTION void close_gate(GLOBAL Worklist* gate) {
  PRIVATE_FOR (uint index = 0; index < gate->length; ++index)
    entry_at(gate, entry_at(gate, index)->queued)->request.reasons = 0;
  gate->length = 0;
}

KERNEL faltung_convolve_fft_first(SOURCE source, GLOBAL Element* RESTRICT scratch, Margins margins,
                                  Roots roots, GLOBAL Tally* RESTRICT tallies, GLOBAL Worklist* gate,
                                  const Frame given, const ProbeLattice lattice, const Wave wave,
                                  const Run run, const Real fill) {
  DECLARE_SHARED(Real, shared);
  admit_next_kernel();
  await_earlier_kernel();
  MAY_LEAVE_IF(is_spared(gate, run));
  if (CLOSES_GATE && !run.holds_taps && wave.first + group_index() + thread_index() == 0) close_gate(gate);
  const Frame frame = with_known_depth(given);
  uint group = group_index();
  do {
    transform_rows(group, shared, source, scratch, margins, roots, tallies, &frame, &lattice, wave, run,
                   fill);
  } while (goes_on(&group, wave));
}
