// A line of equal taps along one axis, at one cost for any width. A tile has LANES lines of samples, each cut
// into runs, and a thread has one run. A window is the end of that run, the totals of some whole runs, and
// the start of another. Nothing is subtracted, so no sample bears on a pixel whose window does not hold it.
// Takes: ALONG_X, FILLS_DIFFER, LANES, READING, RUN.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/reader.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"

#define RUNS (THREADS / LANES)  // A multiple of RUN.
// Neighbouring threads must load neighbours along x.
#define SLOT_STRIDE (ALONG_X ? 1 : LANES)
FUNCTION uint own_lane() { return ALONG_X ? thread_index() / RUNS : thread_index() % LANES; }
FUNCTION uint own_run() { return ALONG_X ? thread_index() % RUNS : thread_index() / LANES; }

// Each run is followed by its total, which also keeps neighbouring runs in different banks.
FUNCTION uint slot_of(uint position) { return (position + position / RUN) * SLOT_STRIDE; }
FUNCTION uint slot_of_total(uint run) { return (run * (RUN + 1) + RUN) * SLOT_STRIDE; }

// A thread loads and stores every RUNS-th position of its line.
FUNCTION SHARED Real* own_slot(SHARED Real* line, int i) {
  return line + slot_of(own_run()) + slot_of(i * RUNS);
}

// `needed` counts the samples of the thread's line that reach an output.
FUNCTION void load_products(SHARED Real* line, SOURCE source, Margins margins, const Frame* frame,
                            Corner corner, int needed, Real tap, Real fill) {
  const Window window = window_at(frame, margins, corner, 0, ALONG_X ? own_lane() : own_run(),
                                  ALONG_X ? own_run() : own_lane());
  const Axis* const axis = ALONG_X ? &frame->x : &frame->y;
  const Index own_first = ALONG_X ? window.x : window.y;
  const int own_needed = needed - (int)own_run();
  const int start = (int)LESSER(GREATER(-own_first, 0), own_needed);
  const int end = (int)GREATER(LESSER(axis->samples - own_first, own_needed), start);
  Cursor cursor = cursor_at(source, first_offset(frame, window));
  Input stored[RUN];
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    stored[i] = 0;
    read_if((uint)(i * RUNS - start) < (uint)(end - start), source, cursor, stored + i);
    cursor += RUNS * axis->input_stride;
  }
  Reader reader = {READING, false};
  UNROLLED_FOR (int i = 0; i < RUN; ++i) *own_slot(line, i) = tap * read_as(&reader, to_real(stored[i]));

  const int inside = CEIL_DIV(GREATER(start, 0), RUNS);
  const int skipped = CEIL_DIV(GREATER(end, 0), RUNS) - inside;
  PRIVATE_FOR (int outside = 0; outside + skipped < CEIL_DIV(own_needed, RUNS); ++outside) {
    const int i = outside < inside ? outside : outside + skipped;
    const Place place = place_of(frame, margins, window, ALONG_X ? 0 : i * RUNS, ALONG_X ? i * RUNS : 0);
    *own_slot(line, i) = tap * read_as(&reader, load_sample(source, place, fill));
  }
}

// Adds what each window holds past the thread's own run.
FUNCTION void add_later_runs(Real* sums, SHARED const Real* own, uint taps) {
  Real rest = 0;
  PRIVATE_FOR (uint run = 1; run < taps / RUN; ++run) rest += own[slot_of_total(run)];
  SHARED const Real* const last = own + slot_of(taps / RUN * RUN);
  Real start = 0;
  PRIVATE_FOR (uint i = 0; i < taps % RUN; ++i) start += last[i * SLOT_STRIDE];
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    if (i > 0) start += last[slot_of(taps % RUN + i - 1)];
    sums[i] += rest + start;
  }
}

KERNEL faltung_convolve_box(SOURCE source, GLOBAL Output* RESTRICT output, OTHERS, Margins margins,
                            GLOBAL const Real* RESTRICT stack, const Frame frame, const Real fill) {
  DECLARE_SHARED(Real, tile);
  SHARED Real* const line = tile + own_lane() * (ALONG_X ? RUNS * (RUN + 1) : 1);
  SHARED Real* const own = line + slot_of(own_run() * RUN);
  const Corner corner = locate_tile(&frame, group_index());
  const int taps = ALONG_X ? frame.x.taps : frame.y.taps;
  GLOBAL const Real* const own_taps = taps_of(&frame, stack, corner.item);
  const int lanes = ALONG_X ? outputs_from(&frame.y, corner.y) : outputs_from(&frame.x, corner.x);
  const int length = ALONG_X ? outputs_from(&frame.x, corner.x) : outputs_from(&frame.y, corner.y);
  const int outputs = (int)own_lane() < lanes ? length : 0;
  load_products(line, source, margins, &frame, corner, outputs > 0 ? outputs + taps - 1 : 0, own_taps[0],
                FILLS_DIFFER ? own_taps[taps + FILL_OF_TAPS] : fill);
  synchronize_group();

  Real sums[RUN];
  sums[RUN - 1] = own[(RUN - 1) * SLOT_STRIDE];
  UNROLLED_FOR (int i = RUN - 2; i >= 0; --i) sums[i] = own[i * SLOT_STRIDE] + sums[i + 1];
  own[RUN * SLOT_STRIDE] = sums[0];
  synchronize_group();

  if ((int)own_run() * RUN < outputs) add_later_runs(sums, own, taps);
  synchronize_group();
  UNROLLED_FOR (int i = 0; i < RUN; ++i) own[i * SLOT_STRIDE] = sums[i];
  synchronize_group();

  const Destination arrays = {output, first_other, second_other};
  Destination next = moved(destination_of(arrays, &frame, corner), &frame, 0,
                           ALONG_X ? own_lane() : own_run(), ALONG_X ? own_run() : own_lane());
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    store(*own_slot(line, i), next, &frame, i * RUNS < outputs - (int)own_run());
    next = moved(next, &frame, 0, ALONG_X ? 0 : RUNS, ALONG_X ? RUNS : 0);
  }
}
