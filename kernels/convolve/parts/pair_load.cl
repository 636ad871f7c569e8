// Loads two real tiles into the registers of the group FFT's first stage.
// Takes: COMPLEX, INPUT_IS_REAL, SEGMENTS.

FUNCTION void load_interior(Real* samples, SOURCE source, const Frame* frame, Window window) {
  const Index y_stride = frame->y.input_stride;
  const Index x_stride = frame->x.input_stride;
  GLOBAL const Input* line = source + first_offset(frame, window) + row_of(thread_position(0)) * y_stride +
                             column_of(thread_position(0)) * x_stride;
  GLOBAL const Input* next = line;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (i > 0 && i % LATTICE_COLUMNS == 0) next = line += LATTICE_Y_STEP * y_stride;
    samples[i] = to_real(*next);
    next += LATTICE_X_STEP * x_stride;
  }
}

// Which of a thread's offsets along an axis lie inside: y of them, from x on.
FUNCTION PAIR_OF(uint) offsets_inside(const Axis* axis, Index first, int extent) {
  PAIR_OF(uint) range;
  range.x = (uint)GREATER(LESSER(-first, extent), 0);
  range.y = (uint)GREATER(LESSER(axis->samples - first, extent), range.x) - range.x;
  return range;
}

// What lies outside the input becomes zero. `own` starts at the thread's first sample.
FUNCTION void load_clipped(Real* samples, SOURCE source, const Frame* frame, Window own) {
  const Index y_stride = frame->y.input_stride;
  const Index x_stride = frame->x.input_stride;
  const PAIR_OF(uint) rows = offsets_inside(&frame->y, own.y, own.plane < 0 ? 0 : TILE_ROWS);
  const PAIR_OF(uint) columns = offsets_inside(&frame->x, own.x, TILE_COLUMNS);
  Index line = first_offset(frame, own);
  Index next = line;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (i > 0 && i % LATTICE_COLUMNS == 0) next = line += LATTICE_Y_STEP * y_stride;
    const uint position = value_position(0, i);
    Input stored = 0;
    if (row_of(position) - rows.x < rows.y && column_of(position) - columns.x < columns.y)
      stored = source[next];
    samples[i] = to_real(stored);
    next += LATTICE_X_STEP * x_stride;
  }
}

#define LOADED_AT_ONCE 8

// Whether some of the values from `start` on lie outside the input, and some reach an output.
FUNCTION bool meets_margin(const Frame* frame, Window own, int start) {
  const uint first = value_position(0, start);
  const uint last = value_position(0, start + LOADED_AT_ONCE - 1);
  own.y += row_of(first);
  own.x += column_of(first);
  return own.y < frame->y.samples + frame->y.trail && own.x < frame->x.samples + frame->x.trail &&
         !is_interior(frame, own, row_of(last - first) + 1, column_of(last - first) + 1);
}

// By the table of margins. Registers cannot be indexed in a rolled loop, so the samples go to the
// thread's own slots. Returns a bit for the first of each batch that did.
FUNCTION uint load_margins(SHARED Real* slots, SOURCE source, Margins margins, const Frame* frame,
                           Window window, Window own, Real fill, Run run) {
  uint loaded = 0;
  PRIVATE_FOR (int start = 0; start < VALUES; start += LOADED_AT_ONCE) {
    if (!meets_margin(frame, own, start)) continue;
    loaded |= 1U << start;
    Real some[LOADED_AT_ONCE];
    UNROLLED_FOR (int i = 0; i < LOADED_AT_ONCE; ++i) {
      const uint position = thread_position(0) + value_position(0, start + i);
      const Place place = place_of(frame, margins, window, row_of(position), column_of(position));
      some[i] = !INPUT_IS_REAL && run.holds_taps && place.mark >= 0
                    ? ((GLOBAL const Real*)source)[place.offset]
                    : load_sample(source, place, fill);
    }
    UNROLLED_FOR (int i = 0; i < LOADED_AT_ONCE; ++i) slots[slot_of(0, start + i)] = some[i];
  }
  return loaded;
}

// A thread whose samples share a column or a row applies the boundary rule to that once.
FUNCTION Index fold_shared(const Axis* axis, Margins margins, Index index) {
  const Index folded = fold(axis, margins, index);
  return folded >= 0 ? folded : index;
}

FUNCTION Window of_thread(Window window) {
  window.y += row_of(thread_position(0));
  window.x += column_of(thread_position(0));
  return window;
}

FUNCTION Window folded_for_thread(Margins margins, const Frame* frame, Window window, Run run) {
  Window own = of_thread(window);
  if (!run.pads_with_zeros && LATTICE_COLUMNS == 1) own.x = fold_shared(&frame->x, margins, own.x);
  if (!run.pads_with_zeros && LATTICE_COLUMNS == VALUES) own.y = fold_shared(&frame->y, margins, own.y);
  if (!INPUT_IS_REAL && run.holds_taps) own.plane = READS_FILL;  // They are not of the input's type.
  return own;
}

// Of a line at the edge, most segments still lie inside.
FUNCTION bool needs_no_edge(const Frame* frame, Window window, Run run) {
  const uint last = value_position(0, VALUES - 1);
  return !run.holds_taps &&
         (SEGMENTS > 1 ? is_interior(frame, of_thread(window), row_of(last) + 1, column_of(last) + 1)
                       : is_interior(frame, window, TILE_ROWS, TILE_COLUMNS));
}

// Groups of several segments have few registers, so both tiles' margins come before any other sample.
FUNCTION uint load_margins_early(SHARED Real* slots, SOURCE source, Margins margins, const Frame* frame,
                                 Window window, Real fill, Run run) {
  if (SEGMENTS == 1 || run.pads_with_zeros || needs_no_edge(frame, window, run)) return 0;
  return load_margins(slots, source, margins, frame, window, folded_for_thread(margins, frame, window, run),
                      fill, run);
}

FUNCTION void load_part(Real* samples, SHARED Real* slots, uint loaded, SOURCE source, Margins margins,
                        const Frame* frame, Window window, Real fill, Run run) {
  if (needs_no_edge(frame, window, run)) {
    load_interior(samples, source, frame, window);
    return;
  }
  const Window own = folded_for_thread(margins, frame, window, run);
  if (SEGMENTS == 1 && !run.pads_with_zeros)
    loaded = load_margins(slots, source, margins, frame, window, own, fill, run);
  load_clipped(samples, source, frame, own);
  if (loaded == 0) return;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (loaded >> (i - i % LOADED_AT_ONCE) & 1) samples[i] = slots[slot_of(0, i)];
  }
}

// (z, y, x) is the tiles' distance from the samples under the first tap at the pair's corners. Where the two
// `are_parts` of complex data, the imaginary ones follow each real sample, or all the real taps.
FUNCTION void load_tiles(Element* values, SHARED Real* shared, SOURCE source, Margins margins,
                         const Frame* frame, TilePair pair, int z, int y, int x, Real fill, Run run,
                         bool are_parts) {
  Real first[VALUES];
  Real second[VALUES];
  const Window one = window_at(frame, margins, pair.first, z, y, x);
  Window other = window_at(frame, margins, pair.second, z, y, x);
  if (are_parts) other.plane_offset += run.holds_taps ? frame->z.samples * frame->z.input_stride : 1;
  const Real other_fill = are_parts ? (Real)0 : fill;
  SHARED Real* const slots = own_slots(shared, 0);
  SHARED Real* const other_slots = slots + (SEGMENTS > 1);
  const uint loaded = load_margins_early(slots, source, margins, frame, one, fill, run);
  const uint other_loaded = load_margins_early(other_slots, source, margins, frame, other, other_fill, run);
  load_part(first, slots, loaded, source, margins, frame, one, fill, run);
  load_part(second, other_slots, other_loaded, source, margins, frame, other, other_fill, run);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = make_element(first[i], second[i]);
}

FUNCTION void load_pair(Element* values, SHARED Real* shared, SOURCE source, Margins margins,
                        const Frame* frame, TilePair pair, int z, int y, int x, Real fill, Run run) {
  load_tiles(values, shared, source, margins, frame, pair, z, y, x, fill, run, COMPLEX);
}
