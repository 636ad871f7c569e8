// Follows either FFT method, and takes up the pairs of tiles that it could not answer for. Clean data has
// none.
//
// A hard tile is split by magnitude. Its brightest samples are listed, and their products added directly. The
// rest go through the transform in bands, each so narrow that its own noise floor spares its faintest sample.
// Outputs that NaN reaches are marked, or divided by their weights. What is still in doubt is left to
// convolve/resum.cl.
// Takes: INTERPOLATE, MAY_BE_NON_FINITE, STATE_BYTES.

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
#include "convolve/checks/report.cl"
#include "convolve/parts/dilation.cl"
#include "group/sum.cl"
#include "convolve/checks/probes.cl"
#include "convolve/bands/names.cl"

#define PASS Y
#include "group/fft.cl"
#include "convolve/parts/spectrum.cl"
#include "convolve/parts/strip.cl"
#undef PASS

#define PASS Z
#include "group/fft.cl"
#include "convolve/parts/spectrum.cl"
#include "convolve/parts/strip.cl"
#undef PASS

#define PASS OUTER
#include "group/fft.cl"
#include "convolve/parts/spectrum.cl"
#include "convolve/parts/pair_load.cl"
#include "convolve/parts/block_rows.cl"
#include "convolve/checks/flush.cl"
#include "convolve/bands/state.cl"
#include "convolve/bands/footprint.cl"
#include "convolve/bands/descent.cl"
#include "convolve/bands/sums.cl"
#include "convolve/bands/doubts.cl"
#include "convolve/bands/layer.cl"
#include "convolve/bands/marks.cl"
#include "convolve/bands/products.cl"
#include "convolve/bands/results.cl"

// The run that makes the spectra has a pair for each part of each kernel, and takes nothing from the list. It
// may be told to do nothing where the list is empty.
FUNCTION void take_pair(SHARED State* state, GLOBAL Worklist* list, const Frame* frame, const Layout* layout,
                        GLOBAL const Criteria* criteria, Run run, uint turn) {
  WorklistEntry claimed = {{0, 0, 0}, turn * group_count() + group_index()};
  claimed.request.reasons =
      claimed.queued < layout->pairs && (run.holds_taps != TAPS_IF_NEEDED || peek(&list->length) > 0);
  if (!run.holds_taps) claimed = claim(list, layout->pairs);
  state->claimed = claimed;
  if (claimed.request.reasons == 0) return;
  state->pair = locate_pair(frame, claimed.queued);
  state->criteria = criteria[kernel_of(frame, state->pair.first.item)];
  // The trust of several of the method's tiles together may be more than that of any.
  const float trust = INTERPOLATE ? trust_of(claimed.request) : 0;
  const bool is_recomputed =
      !run.holds_taps && ((claimed.request.reasons & IS_HARD) || trust > 2 * state->criteria.most_trust);
  state->is_recomputed = is_recomputed;
  state->has_sums = !is_recomputed;
  state->census = 0;
  state->brightest = peek(&list->brightest);
  const bool divides = INTERPOLATE && (claimed.request.reasons & HOLDS_NAN);
  state->last_layer = run.holds_taps ? TAPS_LAYER : divides ? MISSING_LAYER : NO_LAYER;
  state->findings = is_recomputed ? 0 : claimed.request.reasons;
  UNROLLED_FOR (int which = 0; which < 2; ++which) {
    start_descent(state->descents + which, is_recomputed);
    if (is_recomputed || trust == 0) continue;
    state->descents[which].trust = trust;
    state->descents[which].bright = ~claimed.request.faintest_probe;
  }
}

// Where every probe has samples, so has every window.
FUNCTION int kinds_wanted(SHARED const State* state) {
  const uint reasons = state->claimed.request.reasons;
  const bool needs_gaps = INTERPOLATE ? state->findings & LACKS_PROBES : reasons & HOLDS_NAN;
  return !MAY_BE_NON_FINITE ? 0 : reasons & HOLDS_INFINITY ? KINDS : needs_gaps ? INFINITY_MARKS : 0;
}

// Unless a census found nothing but NaN, or none.
FUNCTION bool needs_weights(SHARED const State* state) {
  return state->census != HOLDS_NAN && state->census != HOLDS_NUMBER;
}

KERNEL faltung_convolve_bands(SOURCE source, GLOBAL Output* output, OTHERS, Margins margins, Roots roots,
                              Roots y_roots, Roots z_roots, GLOBAL Element* spectra,
                              GLOBAL const Criteria* RESTRICT all_criteria,
                              GLOBAL const PartFloor* RESTRICT floors, GLOBAL const Real* RESTRICT stack,
                              GLOBAL uchar* memory, GLOBAL Worklist* list, GLOBAL Worklist* resums,
                              const Frame frame, const ProbeLattice lattice, const Partition partition,
                              const TileGrid resum_grid, const Layout layout, const Run run,
                              const Real fill) {
  DECLARE_SHARED(Real, shared);
  const Destination arrays = {output, first_other, second_other};
  admit_next_kernel();
  await_earlier_kernel();
  SHARED State* const state = (SHARED State*)((SHARED uchar*)shared + SHARED_BYTES - STATE_BYTES);
  SHARED const Criteria* const criteria = &state->criteria;
  const Scratch scratch = own_scratch(memory, &layout);
  ROLLED_FOR (uint turn = 0;; ++turn) {
    if (thread_index() == 0) take_pair(state, list, &frame, &layout, all_criteria, run, turn);
    synchronize_group_globally();
    if (state->claimed.request.reasons == 0) break;
    read_probes(&state->descents[0].faintest_probe, sizeof(Descent) / 4, &state->findings, source, &frame,
                &lattice, state->pair, 0, state->is_recomputed ? probes_in_tile(&lattice) : 0);

    KEEP_ROLLED do {
      descend(state, scratch.lists, source, margins, &frame, &layout, criteria, fill, run);
      mark_samples(scratch.marks, state->has_more ? 0 : kinds_wanted(state), state, source, margins, &frame,
                   fill, run);
      synchronize_group_globally();
      const bool is_skipped =
          state->layer == NO_LAYER || (state->layer == MISSING_LAYER && !needs_weights(state));
      const int parts = is_skipped ? 0 : run.holds_taps ? 1 : partition.count;
      ROLLED_FOR (int part = 0; part < BARRIER_ROUNDS(parts); ++part) {
        const Index piece = (Index)kernel_of(&frame, state->pair.first.item) * partition.count + part;
        Layer layer;
        layer.kind = state->layer;
        layer.adds = part > 0 || state->adds;
        layer.floor = floors[piece];
        layer.square_unit = layout.square_unit;
        layer.output = output;
        layer.spectrum = spectra + (run.holds_taps ? state->claimed.queued : piece) * BLOCK_POINTS;
        layer.taps = first_tap(&partition, part);
        layer.divides = divides_at_once(state, &partition);
        layer.resums = resums;
        layer.resum_grid = &resum_grid;
        convolve_layer(&layer, shared, state, scratch, source, margins, roots, y_roots, z_roots, &frame,
                       criteria, &partition, run, fill);
      }
    }
    while (state->has_more)
      ;

    synchronize_group_globally();
    sort_lists((SHARED Listed*)shared, scratch.lists, state);
    const uint reasons = state->claimed.request.reasons;
    Work work;
    work.parts = partition.count;
    work.has_missing = INTERPOLATE && (reasons & HOLDS_NAN) && needs_weights(state);
    work.kinds = state->census == HOLDS_NUMBER && !(reasons & HOLDS_INFINITY) ? 0 : kinds_wanted(state);
    work.marks = dilate_marks(scratch.marks, work.kinds, state, &frame);
    if (!run.holds_taps && !divides_at_once(state, &partition)) {
      finish_pair(&work, state, (SHARED const Listed*)shared, scratch, arrays,
                  taps_of(&frame, stack, state->pair.first.item), resums, &frame, &resum_grid, criteria);
    }
    synchronize_group_globally();
  }
}
