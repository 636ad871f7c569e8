// Stores the valid outputs of two real tiles from the registers of the group FFT's first stage.

FUNCTION void store_part(const Element* values, bool second, Destination arrays, const Frame* frame,
                         Corner corner, int z, int y, Real gain) {
  const int row = y + row_of(thread_position(0));
  const int column = column_of(thread_position(0));
  const int rows = outputs_from(&frame->y, corner.y) - row;
  const int columns = outputs_from(&frame->x, corner.x) - column;
  if (columns <= 0 || z >= outputs_from(&frame->z, corner.z)) return;
  Destination line = moved(destination_of(arrays, frame, corner), frame, z, row, column);
  Destination next = line;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (i > 0 && i % LATTICE_COLUMNS == 0) next = line = moved(line, frame, 0, LATTICE_Y_STEP, 0);
    const uint position = value_position(0, i);
    store(gain * (second ? values[i].y : values[i].x), next, frame,
          row_of(position) < rows && column_of(position) < columns);
    next = moved(next, frame, 0, 0, LATTICE_X_STEP);
  }
}

// (z, y) is the tiles' distance from the pair's corners.
FUNCTION void store_pair(const Element* values, Destination arrays, const Frame* frame, TilePair pair, int z,
                         int y, Real gain) {
  store_part(values, false, arrays, frame, pair.first, z, y, gain);
  store_part(values, true, arrays, frame, pair.second, z, y, gain);
}
