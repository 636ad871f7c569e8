// The fft method's last pass: transforms rows (or whole planes) of scratch back, carries out the block's
// verdict, crops, converts and stores.
// Takes: COMPLEX, JUDGED, ROW_STEP.

#include "dialect/private_loops.cl"
#include "dialect/prefetch.cl"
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
#include "convolve/checks/report.cl"
#include "group/sum.cl"
#include "group/fft.cl"
#include "group/segments.cl"
#include "convolve/checks/court.cl"
#include "convolve/checks/flush.cl"
#include "convolve/checks/witness.cl"
#include "convolve/parts/pair_store.cl"
#include "convolve/parts/pair_prefetch.cl"
#include "convolve/parts/block_rows.cl"
#include "convolve/parts/block_spans.cl"
#include "convolve/parts/wave.cl"
#include "convolve/parts/plane_layout.cl"

FUNCTION void finish_rows(uint group, SHARED Real* shared, Destination arrays, Run run,
                          GLOBAL const Element* RESTRICT scratch, Roots roots, SOURCE source,
                          GLOBAL const Real* taps, GLOBAL const Criteria* RESTRICT criteria,
                          GLOBAL const Verdict* RESTRICT verdicts, GLOBAL Worklist* list, const Frame* frame,
                          const TileGrid* grid, Wave wave) {
  const BlockRows rows = locate_rows(frame, wave, group, frame->z.step,
                                     ROW_STEP > 0 ? frame->x.step / GREATER(ROW_STEP, 1) : frame->y.step);
  const BlockSpans spans = spans_of(frame, rows.pair, wave, run);
  const Shift shift = shift_to_row(rows.z, rows.y, run);
  MAY_LEAVE_IF((int)rows.z >= spans.kept_planes || (int)rows.y >= spans.kept_rows);
  const int tap_exponent = criteria[kernel_of(frame, rows.pair.first.item)].exponent;
  const Verdict verdict = JUDGED ? verdicts[rows.block] : acquittal(tap_exponent);
  MAY_LEAVE_IF(verdict.request.reasons & IS_HARD);
  SHARED Court* const court = open_court(shared);
  Element values[VALUES];
  read_rows(values, scratch + start_of_results(frame, wave, run), rows);
  if (ROWS_ARE_DENSE) {
    prefetch_others(arrays, frame, rows.pair.first, shift);
    prefetch_others(arrays, frame, rows.pair.second, shift);
  }
  if (STAGES == 1) synchronize_group();
  inverse_lines(values, shared, roots);
  // A complex kernel takes twice the room in its stack.
  const Index imaginary =
      COMPLEX ? pitch_of_taps(2 * count_taps(frame)) - pitch_of_taps(count_taps(frame)) : 0;
  const Products products = {source, taps + kernel_of(frame, rows.pair.first.item) * imaginary, true};
  const bool lost_too_much = flush_doubtful(values, court, verdict, products, frame, rows.pair, shift);
  store_pair(values, arrays, frame, rows.pair, shift, take_gain(values, verdict.exponent));
  if (lost_too_much && atomic_xchg(&court->has_reported, 1) == 0) {
    report(list, grid, frame, rows.pair, shift.z, shift.y, 1, TILE_ROWS, as_hard(verdict.request), 0, 1);
  }
}

KERNEL faltung_convolve_fft_last(GLOBAL const Element* RESTRICT scratch, GLOBAL Output* RESTRICT output,
                                 OTHERS, Roots roots, SOURCE source, GLOBAL const Real* taps,
                                 GLOBAL const Criteria* RESTRICT criteria,
                                 GLOBAL const Verdict* RESTRICT verdicts, GLOBAL Worklist* list,
                                 GLOBAL const Worklist* gate, const Frame given, const TileGrid grid,
                                 const Wave wave) {
  DECLARE_SHARED(Real, shared);
  const Destination arrays = {output, first_other, second_other};
  const Run run = {false, false};
  admit_next_kernel();
  await_earlier_kernel();
  MAY_LEAVE_IF(is_spared(gate, run));
  const Frame frame = with_known_depth(given);
  uint group = group_index();
  do {
    finish_rows(group, shared, arrays, run, scratch, roots, source, taps, criteria, verdicts, list, &frame,
                &grid, wave);
  } while (goes_on(&group, wave));
}
