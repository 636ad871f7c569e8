// Stores the valid outputs of two real tiles from the registers of the group FFT's first stage.

FUNCTION void store_part(const Element* values, bool second, GLOBAL Output* RESTRICT output,
                         const Frame* frame, Corner corner, int z, int y, Real gain) {
  const int row = y + row_of(thread_position(0));
  const int column = column_of(thread_position(0));
  const int rows = outputs_from(&frame->y, corner.y) - row;
  const int columns = outputs_from(&frame->x, corner.x) - column;
  if (columns <= 0 || z >= outputs_from(&frame->z, corner.z)) return;
  GLOBAL Output* line = output + output_offset(frame, corner) + z * frame->z.output_stride +
                        row * frame->y.output_stride + column * frame->x.output_stride;
  GLOBAL Output* next = line;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (i > 0 && i % LATTICE_COLUMNS == 0) next = line += LATTICE_Y_STEP * frame->y.output_stride;
    const uint position = value_position(0, i);
    const Output result = to_output(gain * (second ? values[i].y : values[i].x));
    if (row_of(position) < rows && column_of(position) < columns) *next = result;
    next += LATTICE_X_STEP * frame->x.output_stride;
  }
}

// (z, y) is the tiles' distance from the pair's corners.
FUNCTION void store_pair(const Element* values, GLOBAL Output* RESTRICT output, const Frame* frame,
                         TilePair pair, int z, int y, Real gain) {
  store_part(values, false, output, frame, pair.first, z, y, gain);
  store_part(values, true, output, frame, pair.second, z, y, gain);
}
