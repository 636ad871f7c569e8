// Follows either FFT method, and takes up the pairs of tiles that it could not answer for. On clean data there are none.
//
// A hard tile is split by magnitude. Its brightest samples are listed, and their products added directly. The rest go
// through the transform in bands, each so narrow that its own noise floor spares its faintest sample. Outputs that
// NaN reaches are marked, or divided by their weights. What is still in doubt is left to entry/resum.cl.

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
#include "group/probes.cl"
#include "bands/names.cl"

#define PASS Y
#include "group/fft.cl"
#include "group/spectrum.cl"
#include "group/strip.cl"
#undef PASS

#define PASS Z
#include "group/fft.cl"
#include "group/spectrum.cl"
#include "group/strip.cl"
#undef PASS

#define PASS OUTER
#include "group/fft.cl"
#include "group/spectrum.cl"
#include "group/pair_load.cl"
#include "group/block_rows.cl"
#include "thread/flush.cl"
#include "bands/state.cl"
#include "bands/footprint.cl"
#include "bands/descent.cl"
#include "bands/layer.cl"
#include "bands/marks.cl"
#include "bands/products.cl"
#include "bands/results.cl"

// The run that makes the spectrum has a pair for each part of the kernel, and no list.
FUNCTION void take_pair(SHARED State* state, GLOBAL Worklist* list, const Frame* frame, const Layout* layout, Run run,
                        uint turn) {
  WorklistEntry claimed = {0, 0, turn * group_count() + group_index()};
  claimed.reasons = claimed.queued < layout->pairs;
  if (!run.holds_taps) claimed = claim(list, layout->pairs);
  state->claimed = claimed;
  if (claimed.reasons == 0) return;
  state->pair = locate_pair(frame, claimed.queued);
  state->faintest_probes[0] = state->faintest_probes[1] = state->findings = 0;
  UNROLL for (int which = 0; which < 2; ++which) {
    start_descent(state->descents + which, (claimed.reasons & IS_HARD) && !run.holds_taps ? BINS : 0);
  }
}

KERNEL faltung_bands(SOURCE source, GLOBAL Output* output, Margins margins, Roots roots, Roots y_roots, Roots z_roots,
                     GLOBAL Element* spectra, GLOBAL const float* RESTRICT floors, GLOBAL const Real* RESTRICT taps,
                     GLOBAL uchar* memory, GLOBAL Worklist* list, GLOBAL Worklist* resums, const Frame frame,
                     const Criteria criteria, const Partition partition, const TileGrid resum_grid, const Layout layout,
                     const Run run, const Real fill, const Real tap_sum) {
  DECLARE_SHARED(Real, shared);
  SHARED State* const state = (SHARED State*)((SHARED uchar*)shared + SHARED_BYTES - STATE_BYTES);
  const Scratch scratch = own_scratch(memory, &layout);
  KEEP_ROLLED for (uint turn = 0;; ++turn) {
    if (thread_index() == 0) take_pair(state, list, &frame, &layout, run, turn);
    synchronize_group_globally();
    const uint reasons = state->claimed.reasons;
    if (reasons == 0) break;
    Work work;
    work.is_recomputed = (reasons & IS_HARD) && !run.holds_taps;
    work.has_sums = false;
    work.has_missing = INTERPOLATE && (reasons & HOLDS_NAN);
    read_probes(state->faintest_probes, 1, &state->findings, source, &frame, &criteria, state->pair, 0,
                work.is_recomputed ? probes_in_tile(&criteria) : 0);

    // The bands come first, then the missing samples or the taps.
    bool descends = work.is_recomputed;
    bool has_last_layer = work.has_missing || run.holds_taps;
    MAY_SKIP_UNLESS(descends || has_last_layer) KEEP_ROLLED do {
      MAY_SKIP_UNLESS(descends) {
        survey(state, (SHARED uint*)shared, scratch.lists, source, margins, &frame, &layout, &criteria, fill);
      }
      const bool has_band = descends && max(state->descents[0].high, state->descents[1].high) >= 0;
      const int parts = run.holds_taps ? 1 : has_band || !descends ? partition.count : 0;
      KEEP_ROLLED for (int part = 0; part < ROUNDS(parts); ++part) {
        Layer layer;
        layer.is_missing = !descends && !run.holds_taps;
        layer.adds = part > 0 || (descends && work.has_sums);
        layer.is_wanted = descends ? has_band : work.has_missing;
        layer.holds_taps = run.holds_taps;
        layer.floor = floors[part];
        layer.sums = descends ? scratch.sums : scratch.missing;
        layer.spectrum = spectra + (run.holds_taps ? state->claimed.queued : part) * BLOCK_POINTS;
        layer.taps = first_tap(&partition, part);
        convolve_layer(&layer, shared, state, scratch.block, source, margins, roots, y_roots, z_roots, &frame, &criteria,
                       &partition, run, fill);
      }
      work.has_sums |= has_band;
      has_last_layer &= descends;
      descends &= max(state->descents[0].low, state->descents[1].low) > 0;
      synchronize_group_globally();
      if (thread_index() < 2) end_round(state->descents + thread_index());
    } while (descends || has_last_layer);

    // Where the probes passed, every window has a sample to interpolate from.
    const bool needs_gaps = (reasons & HOLDS_NAN) && (!INTERPOLATE || work.is_recomputed);
    work.kinds = !MAY_BE_NON_FINITE ? 0 : reasons & HOLDS_INFINITY ? 2 : needs_gaps;
    sort_lists((SHARED Listed*)shared, scratch.lists, state);
    work.marks = mark_outputs(scratch.marks, work.kinds, state, source, margins, &frame, fill);
    if (!run.holds_taps) {
      finish_pair(&work, state, (SHARED const Listed*)shared, scratch, output, taps, resums, &frame, &resum_grid, &layout, tap_sum);
    }
    synchronize_group_globally();
  }
}
