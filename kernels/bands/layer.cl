// Convolves one layer of a pair of tiles: a band of each one's samples, or ones where they are NaN. One group takes
// the block through all the passes, by way of its own scratch memory. A block that is one plane of the outer
// transform never leaves the registers.

#define IS_IN_REGISTERS (!HAS_Y_PASS && !HAS_Z_PASS)
#define BLOCK_PLANE ((Index)BLOCK_HEIGHT << X_BITS)
#define BLOCK_POINTS (BLOCK_DEPTH * BLOCK_PLANE)

// Scaled to under 1, so that the two tiles' bands have the same floor.
FUNCTION void select_band(Element* values, bool second, SHARED const Descent* descent) {
  const uint first = level_above(max(descent->low, 0));
  const uint levels = level_above(descent->high + 1) - first;
  const int exponent = -exponent_above(descent->high);
  UNROLL for (int i = 0; i < VALUES; ++i) {
    const Real sample = second ? values[i].y : values[i].x;
    const Real kept = level_of(sample) - first < levels ? times_two_to(sample, exponent) : (Real)0;
    values[i] = second ? make_element(values[i].x, kept) : make_element(kept, values[i].y);
  }
}

FUNCTION void select_missing(Element* values) {
  UNROLL for (int i = 0; i < VALUES; ++i) values[i] = make_element(values[i].x != values[i].x, values[i].y != values[i].y);
}

typedef struct {
  bool is_missing;  // Else it is the bands.
  bool adds;        // To what earlier layers left.
  bool is_wanted;   // Else its sums are dropped.
  bool holds_taps;
  Real floor;
  GLOBAL Element* sums;
  GLOBAL Element* spectrum;
  Corner taps;
} Layer;

FUNCTION void drain_rows(Element* values, const Layer* layer, SHARED const State* state, const Frame* frame,
                         const Criteria* criteria, int z, int y) {
  const int first = layer->is_missing ? 0 : criteria->exponent + exponent_above(state->descents[0].high);
  const int second = layer->is_missing ? 0 : criteria->exponent + exponent_above(state->descents[1].high);
  UNROLL for (int i = 0; i < VALUES; ++i) {
    values[i] = make_element(times_two_to(flushed(values[i].x, layer->floor), first),
                             times_two_to(flushed(values[i].y, layer->floor), second));
  }
  const int row = y + row_of(thread_position(0));
  const int column = column_of(thread_position(0));
  const int rows = layer->is_wanted ? rows_out(frame, state) - row : 0;
  const int columns = frame->x.step - column;
  GLOBAL Element* const own = layer->sums + ((z * frame->y.step + row) * frame->x.step + column);
  if (layer->adds) {
    UNROLL for (int i = 0; i < VALUES; ++i) {
      const uint position = value_position(0, i);
      if (row_of(position) < rows && column_of(position) < columns) {
        values[i] = add(values[i], own[row_of(position) * frame->x.step + column_of(position)]);
      }
    }
  }
  UNROLL for (int i = 0; i < VALUES; ++i) {
    const uint position = value_position(0, i);
    if (row_of(position) < rows && column_of(position) < columns) {
      own[row_of(position) * frame->x.step + column_of(position)] = values[i];
    }
  }
}

// `planes` x the strips of a plane, along y.
FUNCTION void pass_along_y(GLOBAL Element* block, SHARED Real* shared, Roots roots, const Layer* layer, int planes,
                           int filled, int kept, bool forward, bool inverse) {
  const int strips = 1 << (X_BITS - X_BITS_Y);
  KEEP_ROLLED for (int index = 0; index < ROUNDS(planes * strips); ++index) {
    synchronize_group_globally();
    transform_strip_Y(block + index / strips * BLOCK_PLANE + (index % strips << X_BITS_Y), shared, roots, layer->spectrum,
                      index, filled, kept, forward, inverse, layer->holds_taps);
  }
}

FUNCTION void convolve_layer(const Layer* layer, SHARED Real* shared, SHARED const State* state, GLOBAL Element* block,
                             SOURCE source, Margins margins, Roots roots, Roots y_roots, Roots z_roots, const Frame* frame,
                             const Criteria* criteria, const Partition* partition, Run run, Real fill) {
  const int depth = planes_out(frame, state);
  const int height = rows_out(frame, state);
  const int filled_depth = depth + partition->depth - 1;
  const int filled_height = height + partition->height - 1;
  const int bands_in = IS_IN_REGISTERS ? 1 : CEIL_DIV(filled_height, 1 << Y_BITS);
  Element values[VALUES];
  KEEP_ROLLED for (int index = 0; index < ROUNDS(IS_IN_REGISTERS ? 1 : filled_depth * bands_in); ++index) {
    const int z = index / bands_in;
    const int y = index % bands_in << Y_BITS;
    synchronize_group_globally();
    load_pair(values, shared, source, margins, frame, state->pair, layer->taps.z + z, layer->taps.y + y, layer->taps.x, fill, run);
    if (INTERPOLATE && layer->is_missing) {
      select_missing(values);
    } else if (!layer->holds_taps) {
      select_band(values, false, state->descents);
      select_band(values, true, state->descents + 1);
    }
    forward_fft(values, shared, roots);
    if (IS_IN_REGISTERS) {
      if (layer->holds_taps) store_spectrum(values, layer->spectrum, 0);
      if (!layer->holds_taps) multiply_by_spectrum(values, layer->spectrum, 0);
      inverse_fft(values, shared, roots);
      drain_rows(values, layer, state, frame, criteria, 0, 0);
    } else {
      GLOBAL Element* const own = block + z * BLOCK_PLANE + (y << X_BITS) + thread_in_scratch();
      UNROLL for (int i = 0; i < VALUES; ++i) own[value_in_scratch(i)] = values[i];
    }
  }
  if (IS_IN_REGISTERS) return;

  if (HAS_Y_PASS) pass_along_y(block, shared, y_roots, layer, filled_depth, filled_height, height, true, !HAS_Z_PASS);
  KEEP_ROLLED for (int strip = 0; strip < (HAS_Z_PASS ? BLOCK_PLANE >> X_BITS_Z : 0); ++strip) {
    synchronize_group_globally();
    transform_strip_Z(block + (strip << X_BITS_Z), shared, z_roots, layer->spectrum, strip, filled_depth, depth, true, true,
                      layer->holds_taps);
  }
  if (HAS_Y_PASS && HAS_Z_PASS) pass_along_y(block, shared, y_roots, layer, depth, filled_height, height, false, true);

  const int bands_out = CEIL_DIV(height, 1 << Y_BITS);
  KEEP_ROLLED for (int index = 0; index < ROUNDS(depth * bands_out); ++index) {
    const int z = index / bands_out;
    const int y = index % bands_out << Y_BITS;
    synchronize_group_globally();
    GLOBAL const Element* const own = block + z * BLOCK_PLANE + (y << X_BITS) + thread_in_scratch();
    UNROLL for (int i = 0; i < VALUES; ++i) values[i] = own[value_in_scratch(i)];
    inverse_fft(values, shared, roots);
    drain_rows(values, layer, state, frame, criteria, z, y);
  }
}
