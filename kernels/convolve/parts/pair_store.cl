// Stores the valid outputs of two real tiles from the registers of the group FFT's first stage.
// Takes: COMPLEX, OUTPUT_TYPE.

// A COMPLEX result is stored whole. Its type is floating point, and its rule plain.
FUNCTION void store_complex(Element sum, GLOBAL Output* output) {
  PAIR_OF(OUTPUT_TYPE) parts;
  parts.x = to_output(sum.x);
  parts.y = to_output(sum.y);
  *(GLOBAL PAIR_OF(OUTPUT_TYPE)*)output = parts;
}

FUNCTION void store_part(const Element* values, bool second, Destination arrays, const Frame* frame,
                         Corner corner, Shift shift, Real gain) {
  const int row = row_of(thread_position(0));
  const int column = column_of(thread_position(0));
  const int rows = rows_kept(frame, corner, shift) - row;
  const int columns = columns_kept(frame, corner, shift) - column;
  if (columns <= 0 || rows <= 0) return;
  Destination line =
      moved(destination_of(arrays, frame, corner), frame, shift.z, shift.y + row, shift.x + column);
  Destination next = line;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (i > 0 && i % LATTICE_COLUMNS == 0) next = line = moved(line, frame, 0, LATTICE_Y_STEP, 0);
    const uint position = value_position(0, i);
    const bool exists = row_of(position) < rows && column_of(position) < columns;
    if (COMPLEX && exists) store_complex(scaled(values[i], gain), next.output);
    if (!COMPLEX) store(gain * (second ? values[i].y : values[i].x), next, frame, exists);
    next = moved(next, frame, 0, 0, LATTICE_X_STEP);
  }
}

FUNCTION void store_pair(const Element* values, Destination arrays, const Frame* frame, TilePair pair,
                         Shift shift, Real gain) {
  store_part(values, false, arrays, frame, pair.first, shift, gain);
  if (!COMPLEX) store_part(values, true, arrays, frame, pair.second, shift, gain);
}
