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

#define RUNS (THREADS / LANES)
// Neighbouring threads must load neighbours along x.
#define SLOT_STRIDE (ALONG_X ? 1 : LANES)
FUNCTION uint own_lane() { return ALONG_X ? thread_index() / RUNS : thread_index() % LANES; }
FUNCTION uint own_run() { return ALONG_X ? thread_index() % RUNS : thread_index() / LANES; }

// Each run is followed by its total, which also keeps neighbouring runs in different banks.
FUNCTION uint slot_of(uint position) { return (position + position / RUN) * SLOT_STRIDE; }
FUNCTION uint slot_of_total(uint run) { return (run * (RUN + 1) + RUN) * SLOT_STRIDE; }

FUNCTION void load_products(SHARED Real* line, SOURCE source, Margins margins, const Frame* frame,
                            Corner corner, Real tap, Real fill) {
  const Window window = window_at(frame, margins, corner, 0, 0, 0);
  const int lane = own_lane();
  Input stored[RUN];
  uint outside = 0;
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    const int position = own_run() + i * RUNS;
    const Place place =
        place_of(frame, margins, window, ALONG_X ? lane : position, ALONG_X ? position : lane);
    stored[i] = 0;
    read_if(place.mark >= 0, source, cursor_at(source, place.offset), stored + i);
    outside |= (place.mark < 0 ? 1U : 0U) << i;
  }
  Reader reader = {READING, false};
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    const Real sample = (outside >> i & 1) != 0 ? fill : to_real(stored[i]);
    line[slot_of(own_run() + i * RUNS)] = tap * read_as(&reader, sample);
  }
}

// Adds what each window holds past the thread's own run.
FUNCTION void add_later_runs(Real* sums, SHARED const Real* line, uint taps) {
  const uint last = own_run() + taps / RUN;
  Real rest = 0;
  PRIVATE_FOR (uint run = own_run() + 1; run < last; ++run) rest += line[slot_of_total(run)];
  Real start = 0;
  PRIVATE_FOR (uint i = 0; i < taps % RUN; ++i) start += line[slot_of(last * RUN) + i * SLOT_STRIDE];
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    if (i > 0) start += line[slot_of(own_run() * RUN + taps + i - 1)];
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
  load_products(line, source, margins, &frame, corner, own_taps[0],
                FILLS_DIFFER ? own_taps[taps + FILL_OF_TAPS] : fill);
  synchronize_group();

  Real sums[RUN];
  sums[RUN - 1] = own[(RUN - 1) * SLOT_STRIDE];
  UNROLLED_FOR (int i = RUN - 2; i >= 0; --i) sums[i] = own[i * SLOT_STRIDE] + sums[i + 1];
  own[RUN * SLOT_STRIDE] = sums[0];
  synchronize_group();

  const int height = outputs_from(&frame.y, corner.y);
  const int width = outputs_from(&frame.x, corner.x);
  if ((int)own_run() * RUN < (ALONG_X ? width : height)) add_later_runs(sums, line, taps);
  synchronize_group();
  UNROLLED_FOR (int i = 0; i < RUN; ++i) own[i * SLOT_STRIDE] = sums[i];
  synchronize_group();

  const Destination arrays = {output, first_other, second_other};
  const Destination first = destination_of(arrays, &frame, corner);
  const int lane = own_lane();
  UNROLLED_FOR (int i = 0; i < RUN; ++i) {
    const int position = own_run() + i * RUNS;
    const int y = ALONG_X ? lane : position;
    const int x = ALONG_X ? position : lane;
    store(line[slot_of(position)], moved(first, &frame, 0, y, x), &frame, y < height && x < width);
  }
}
