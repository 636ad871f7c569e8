// Stores the valid outputs of two real tiles from the registers of the group FFT's first stage.
// Takes: COMPLEX, OTHER_COUNT, OUTPUT_TYPE.

// No load can pass a store to the same array, so the loads of several outputs come first. Only whole rows of
// the lattice share their addresses.
#define STORED_AT_ONCE (OTHER_COUNT == 0 ? 1 : ROWS_ARE_DENSE && LATTICE_COLUMNS >= 8 ? 8 : 4)
#define MOST_STORED_AT_ONCE (OTHER_COUNT == 0 ? 1 : ROWS_ARE_DENSE ? 8 : 4)  // A constant expression.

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
  UNROLLED_FOR (int first = 0; first < VALUES; first += STORED_AT_ONCE) {
    Destination places[MOST_STORED_AT_ONCE];
    Real others[MOST_STORED_AT_ONCE][OTHER_VALUES];
    bool exists[MOST_STORED_AT_ONCE];
    UNROLLED_FOR (int i = 0; i < STORED_AT_ONCE; ++i) {
      if (first + i > 0 && (first + i) % LATTICE_COLUMNS == 0)
        next = line = moved(line, frame, 0, LATTICE_Y_STEP, 0);
      const uint position = value_position(0, first + i);
      exists[i] = row_of(position) < rows && column_of(position) < columns;
      places[i] = next;
      load_others(others[i], next, exists[i]);
      next = moved(next, frame, 0, 0, LATTICE_X_STEP);
    }
    UNROLLED_FOR (int i = 0; i < STORED_AT_ONCE; ++i) {
      const Element sum = values[first + i];
      if (COMPLEX && exists[i]) store_complex(scaled(sum, gain), places[i].output);
      if (!COMPLEX) store_with(gain * (second ? sum.y : sum.x), others[i], places[i], frame, exists[i]);
    }
  }
}

FUNCTION void store_pair(const Element* values, Destination arrays, const Frame* frame, TilePair pair,
                         Shift shift, Real gain) {
  store_part(values, false, arrays, frame, pair.first, shift, gain);
  if (!COMPLEX) store_part(values, true, arrays, frame, pair.second, shift_of(shift, true), gain);
}
