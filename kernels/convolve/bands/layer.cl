// Convolves one layer of a pair of tiles: a band of each one's samples, or ones where they are NaN. One group
// takes the block through all the passes, by way of its own scratch memory. A block that is one plane of the
// outer transform never leaves the registers.
// Takes: BLOCK_DEPTH, BLOCK_HEIGHT, HAS_Y_PASS, HAS_Z_PASS, INTERPOLATE, OUTPUT_HOLDS_SUMS, X_BITS_Y, X_BITS_Z.

#define IS_IN_REGISTERS (!HAS_Y_PASS && !HAS_Z_PASS)
#define BLOCK_PLANE ((Index)BLOCK_HEIGHT << X_BITS)
#define BLOCK_POINTS (BLOCK_DEPTH * BLOCK_PLANE)

// Scaled to under 1, so that the two tiles' bands have the same floor.
FUNCTION void select_band(Element* values, bool second, SHARED const Descent* descent) {
  const uint first = descent->current.high < 0 ? 0 : level_above(descent->current.low - 1);
  const uint levels = level_above(descent->current.high) - first;
  const int exponent = -exponent_above(descent->current.high);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const Real sample = second ? values[i].y : values[i].x;
    const Real kept = level_of(sample) - first < levels ? times_two_to(sample, exponent) : (Real)0;
    values[i] = second ? make_element(values[i].x, kept) : make_element(kept, values[i].y);
  }
}

FUNCTION void select_missing(Element* values) {
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    values[i] = make_element(values[i].x != values[i].x, values[i].y != values[i].y);
  }
}

typedef struct {
  int kind;
  bool adds;  // To what earlier layers or parts left.
  PartFloor floor;
  float square_unit;
  GLOBAL Output* output;
  GLOBAL Element* spectrum;
  Corner taps;
  bool divides;  // The sums in the output, by the weights that this layer leaves.
  GLOBAL Worklist* resums;
  const TileGrid* resum_grid;
} Layer;

// Where weights are all that a pair lacks, they need not pass through scratch memory.
FUNCTION bool divides_at_once(SHARED const State* state, const Partition* partition) {
  return INTERPOLATE && OUTPUT_HOLDS_SUMS && partition->count == 1 && !state->is_recomputed &&
         state->claimed.request.reasons == HOLDS_NAN;
}

// Turns the sums of the taps that meet NaN into factors, and asks for direct sums where none is safe.
FUNCTION void rescale_weights(Real* missing, bool second, const Layer* layer, SHARED const State* state,
                              const Frame* frame, SHARED const Criteria* criteria, int z, int y) {
  const Corner corner = tile_corner(state, second);
  uint unsafe = 0;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    missing[i] = rescaling(criteria, missing[i], state->descents[second].trust);
    if (missing[i] == 0) unsafe |= 1U << i;
  }
  PRIVATE_FOR (; unsafe != 0; unsafe &= unsafe - 1) {
    const uint position = thread_position(0) + value_position(0, 31 - clz(unsafe & -unsafe));
    if (y + row_of(position) < outputs_from(&frame->y, corner.y) &&
        column_of(position) < outputs_from(&frame->x, corner.x))
      ask_for_resum(layer->resums, layer->resum_grid, corner, z, y + row_of(position), column_of(position),
                    1);
  }
}

// Both tiles' samples are under 1. With parts, the squares of earlier ones only loosen the floor.
FUNCTION Real floor_of(const Layer* layer, SHARED const State* state) {
  const float length =
      sqrt(((float)state->descents[0].squares + state->descents[1].squares) * layer->square_unit);
  const Real floor = layer->floor.per_peak * fmin((Real)1, layer->floor.spread * length) +
                     layer->floor.per_rms * fmin(1.0f, length * rsqrt(2.0f * BLOCK_POINTS));
  return fmax(floor, two_to(-EXPONENT_BIAS));  // Rounding is coarser where it underflows.
}

FUNCTION void add_up_squares(SHARED State* state, const Layer* layer, Element squares) {
  add_up(&state->descents[0].squares, (uint)ceil((float)squares.x / layer->square_unit));
  add_up(&state->descents[1].squares, (uint)ceil((float)squares.y / layer->square_unit));
}

// Only a tile's first band is bright enough to matter to the L2 bound.
FUNCTION void add_up_removed(const Element* values, SHARED State* state, const Layer* layer,
                             const Frame* frame, SHARED const Criteria* criteria, int y) {
  if (layer->kind != BANDS_LAYER || state->adds) return;
  const int rows = rows_out(frame, state) - y - row_of(thread_position(0));
  const int columns = frame->x.step - column_of(thread_position(0));
  const Real floor = floor_of(layer, state);
  Element removed = make_element(0, 0);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (row_of(value_position(0, i)) >= rows || column_of(value_position(0, i)) >= columns) continue;
    if (fabs(values[i].x) <= floor) removed.x = fma(values[i].x, values[i].x, removed.x);
    if (fabs(values[i].y) <= floor) removed.y = fma(values[i].y, values[i].y, removed.y);
  }
  const Real allowed = criteria->flush_tolerance * criteria->norm;
  if (allowed == 0) return;
  removed = scaled(removed, quick_divide((Real)1, allowed * allowed * layer->square_unit));
  // A tile without a band holds only the other's noise.
  if (removed.x >= 0.5f && state->descents[0].current.high >= 0)
    atomic_add(&state->descents[0].removed, (uint)rint(removed.x));
  if (removed.y >= 0.5f && state->descents[1].current.high >= 0)
    atomic_add(&state->descents[1].removed, (uint)rint(removed.y));
  if (thread_index() < 2)
    state->descents[thread_index()].first_squares = state->descents[thread_index()].squares;
}

FUNCTION void drain_tile(Element* values, bool second, const Layer* layer, SHARED const State* state,
                         Scratch scratch, const Frame* frame, SHARED const Criteria* criteria, int z, int y) {
  const Corner corner = tile_corner(state, second);
  const int row = y + row_of(thread_position(0));
  const int column = column_of(thread_position(0));
  const int rows = outputs_from(&frame->y, corner.y) - row;
  const int columns = outputs_from(&frame->x, corner.x) - column;
  const int high = state->descents[second].current.high;
  const bool is_missing = INTERPOLATE && layer->kind == MISSING_LAYER;
  if (!(is_missing || layer->kind == BANDS_LAYER) || columns <= 0 || z >= outputs_from(&frame->z, corner.z) ||
      (!is_missing && layer->adds && high < 0))
    return;
  const int exponent = is_missing ? 0 : criteria->exponent + exponent_above(high);
  const bool divides = is_missing && layer->divides;
  const Sums sums = is_missing && !divides ? in_scratch(scratch.missing, second, frame)
                                           : sums_of(second, state, scratch, layer->output, frame);
  const Real floor = floor_of(layer, state);
  Real results[VALUES];
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    results[i] = times_two_to(flushed(second ? values[i].y : values[i].x, floor), exponent);
  }
  if (divides) rescale_weights(results, second, layer, state, frame, criteria, z, y);
  // All loads come before any store, so that they are in flight together.
  UNROLLED_FOR (int stores = 0; stores < 2; ++stores) {
    if (!stores && !layer->adds && !divides) continue;
    GLOBAL Real* line = sum_at(sums, z, row, column);
    GLOBAL Real* next = line;
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      if (i > 0 && i % LATTICE_COLUMNS == 0) next = line += LATTICE_Y_STEP * sums.y_stride;
      const bool exists = row_of(value_position(0, i)) < rows && column_of(value_position(0, i)) < columns;
      if (stores && exists) *next = results[i];
      const Real earlier = !stores && exists ? *next : (Real)0;
      if (!stores) results[i] = divides ? results[i] * earlier : results[i] + earlier;
      next += LATTICE_X_STEP * sums.x_stride;
    }
  }
}

FUNCTION void drain_rows(Element* values, const Layer* layer, SHARED State* state, Scratch scratch,
                         const Frame* frame, SHARED const Criteria* criteria, int z, int y) {
  add_up_removed(values, state, layer, frame, criteria, y);
  drain_tile(values, false, layer, state, scratch, frame, criteria, z, y);
  drain_tile(values, true, layer, state, scratch, frame, criteria, z, y);
}

// `planes` x the strips of a plane, along y.
FUNCTION void pass_along_y(GLOBAL Element* block, SHARED Real* shared, Roots roots, const Layer* layer,
                           int planes, Span filled, int kept, bool forward, bool inverse) {
  const int strips = 1 << (X_BITS - X_BITS_Y);
  ROLLED_FOR (int index = 0; index < BARRIER_ROUNDS(planes * strips); ++index) {
    synchronize_group_globally();
    transform_strip_Y(block + index / strips * BLOCK_PLANE + (index % strips << X_BITS_Y), shared, roots,
                      layer->spectrum, index, filled, kept, forward, inverse, layer->kind == TAPS_LAYER);
  }
}

FUNCTION void convolve_layer(const Layer* layer, SHARED Real* shared, SHARED State* state, Scratch scratch,
                             SOURCE source, Margins margins, Roots roots, Roots y_roots, Roots z_roots,
                             const Frame* frame, SHARED const Criteria* criteria, const Partition* partition,
                             Run run, Real fill) {
  GLOBAL Element* const block = scratch.block;
  const int depth = planes_out(frame, state);
  const int height = rows_out(frame, state);
  const Span planes = {0, depth + partition->depth - 1};
  const Span rows = {0, height + partition->height - 1};
  const int bands_in = IS_IN_REGISTERS ? 1 : CEIL_DIV(rows.end, 1 << Y_BITS);
  Element values[VALUES];
  Element squares = make_element(0, 0);
  ROLLED_FOR (int index = 0; index < BARRIER_ROUNDS(IS_IN_REGISTERS ? 1 : planes.end * bands_in); ++index) {
    const int z = index / bands_in;
    const int y = index % bands_in << Y_BITS;
    synchronize_group_globally();
    load_pair(values, shared, source, margins, frame, state->pair, layer->taps.z + z, layer->taps.y + y,
              layer->taps.x, fill, run);
    if (INTERPOLATE && layer->kind == MISSING_LAYER) {
      select_missing(values);
    } else if (layer->kind != TAPS_LAYER) {
      select_band(values, false, state->descents);
      select_band(values, true, state->descents + 1);
    }
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
      squares =
          make_element(fma(values[i].x, values[i].x, squares.x), fma(values[i].y, values[i].y, squares.y));
    }
    if (IS_IN_REGISTERS) add_up_squares(state, layer, squares);
    forward_fft(values, shared, roots);
    if (IS_IN_REGISTERS) {
      if (STAGES == 1) synchronize_group();
      if (layer->kind == TAPS_LAYER) store_spectrum(values, layer->spectrum, 0);
      MAY_LEAVE_IF(layer->kind == TAPS_LAYER);
      if (layer->kind != TAPS_LAYER) multiply_by_spectrum(values, layer->spectrum, 0);
      inverse_fft(values, shared, roots);
      drain_rows(values, layer, state, scratch, frame, criteria, 0, 0);
    } else {
      GLOBAL Element* const own = block + z * BLOCK_PLANE + (y << X_BITS) + thread_in_scratch();
      UNROLLED_FOR (int i = 0; i < VALUES; ++i) own[value_in_scratch(i)] = values[i];
    }
  }
  if (IS_IN_REGISTERS) return;
  add_up_squares(state, layer, squares);

  if (HAS_Y_PASS) pass_along_y(block, shared, y_roots, layer, planes.end, rows, height, true, !HAS_Z_PASS);
  ROLLED_FOR (int strip = 0; strip < (HAS_Z_PASS ? BLOCK_PLANE >> X_BITS_Z : 0); ++strip) {
    synchronize_group_globally();
    transform_strip_Z(block + (strip << X_BITS_Z), shared, z_roots, layer->spectrum, strip, planes, depth,
                      true, true, layer->kind == TAPS_LAYER);
  }
  MAY_LEAVE_IF(layer->kind == TAPS_LAYER);
  if (HAS_Y_PASS && HAS_Z_PASS) pass_along_y(block, shared, y_roots, layer, depth, rows, height, false, true);

  const int bands_out = CEIL_DIV(height, 1 << Y_BITS);
  ROLLED_FOR (int index = 0; index < BARRIER_ROUNDS(depth * bands_out); ++index) {
    const int z = index / bands_out;
    const int y = index % bands_out << Y_BITS;
    synchronize_group_globally();
    GLOBAL const Element* const own = block + z * BLOCK_PLANE + (y << X_BITS) + thread_in_scratch();
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = own[value_in_scratch(i)];
    inverse_fft(values, shared, roots);
    drain_rows(values, layer, state, scratch, frame, criteria, z, y);
  }
}
