// Loads two real tiles into the registers of the group FFT's first stage.
// Takes: COMPLEX, INPUT_IS_REAL.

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

// Where all that lies outside is zero, as it is by default, an edge tile needs no table.
FUNCTION void load_clipped(Real* samples, SOURCE source, const Frame* frame, Window window) {
  const Index y_stride = frame->y.input_stride;
  const Index x_stride = frame->x.input_stride;
  window.y += row_of(thread_position(0));
  window.x += column_of(thread_position(0));
  const PAIR_OF(uint) rows = offsets_inside(&frame->y, window.y, window.plane < 0 ? 0 : TILE_ROWS);
  const PAIR_OF(uint) columns = offsets_inside(&frame->x, window.x, TILE_COLUMNS);
  Index line = first_offset(frame, window);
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

// Registers cannot be indexed in a rolled loop, so the samples pass through the thread's own slots.
FUNCTION void load_anywhere(Real* samples, SHARED Real* shared, SOURCE source, Margins margins,
                            const Frame* frame, Window window, Real fill, Run run) {
  SHARED Real* const own = own_slots(shared, 0);
  PRIVATE_FOR (int start = 0; start < VALUES; start += 8) {
    Real some[8];
    UNROLLED_FOR (int i = 0; i < 8; ++i) {
      const uint position = thread_position(0) + value_position(0, start + i);
      const Place place = place_of(frame, margins, window, row_of(position), column_of(position));
      some[i] = !INPUT_IS_REAL && run.holds_taps && place.mark >= 0
                    ? ((GLOBAL const Real*)source)[place.offset]
                    : load_sample(source, place, fill);
    }
    UNROLLED_FOR (int i = 0; i < 8; ++i) own[slot_of(0, start + i)] = some[i];
  }
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) samples[i] = own[slot_of(0, i)];
}

FUNCTION void load_part(Real* samples, SHARED Real* shared, SOURCE source, Margins margins,
                        const Frame* frame, Window window, Real fill, Run run) {
  if (!run.holds_taps && is_interior(frame, window, TILE_ROWS, TILE_COLUMNS)) {
    load_interior(samples, source, frame, window);
  } else if (run.pads_with_zeros) {
    load_clipped(samples, source, frame, window);
  } else {
    load_anywhere(samples, shared, source, margins, frame, window, fill, run);
  }
}

// (z, y, x) is the tiles' distance from the samples under the first tap at the pair's corners. Where the two
// `are_parts` of complex data, the imaginary ones follow each real sample, or all the real taps.
FUNCTION void load_tiles(Element* values, SHARED Real* shared, SOURCE source, Margins margins,
                         const Frame* frame, TilePair pair, int z, int y, int x, Real fill, Run run,
                         bool are_parts) {
  Real first[VALUES];
  Real second[VALUES];
  load_part(first, shared, source, margins, frame, window_at(frame, margins, pair.first, z, y, x), fill, run);
  Window window = window_at(frame, margins, pair.second, z, y, x);
  if (are_parts) window.plane_offset += run.holds_taps ? frame->z.samples * frame->z.input_stride : 1;
  load_part(second, shared, source, margins, frame, window, are_parts ? (Real)0 : fill, run);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = make_element(first[i], second[i]);
}

FUNCTION void load_pair(Element* values, SHARED Real* shared, SOURCE source, Margins margins,
                        const Frame* frame, TilePair pair, int z, int y, int x, Real fill, Run run) {
  load_tiles(values, shared, source, margins, frame, pair, z, y, x, fill, run, COMPLEX);
}
