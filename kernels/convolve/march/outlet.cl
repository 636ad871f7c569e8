// Stores the rows of a thread's four columns, as quads where they lie side by side.
// Takes: CHANNELS, OUTPUT_TYPE, ROWS.

typedef struct {
  Destination first[4];  // Of each column, in the thread's first row.
  int planes, rows;      // How many exist from there on.
  uint columns;          // A bit for each that exists.
  bool has_quads;
  GLOBAL OutputQuad* quad;  // Moves with the march, and so starts before the first row or plane.
} Outlet;

FUNCTION void open_outlet(Outlet* outlet, Destination arrays, const Frame* frame, Corner corner, uint batch) {
  const int row = IS_VOLUME ? own_row() * ROWS : 0;
  outlet->planes = outputs_from(&frame->z, corner.z);
  outlet->rows = GREATER(outputs_from(&frame->y, corner.y) - row, 0);
  outlet->columns = 0;
  outlet->has_quads = (frame->y.output_stride | frame->z.output_stride) % 4 == 0;
  corner.y += row;
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const int column = own_column() + x;
    const bool exists =
        column < outputs_from(&frame->x, corner.x) * CHANNELS && corner.item + column % CHANNELS < batch;
    outlet->first[x] = destination_of(arrays, frame, at_column(corner, column, batch));
    outlet->columns |= (uint)exists << x;
    outlet->has_quads &= exists && outlet->first[x].output == outlet->first[0].output + x;
  }
  outlet->has_quads &= (size_t)outlet->first[0].output % sizeof(OutputQuad) == 0;
  outlet->quad = (GLOBAL OutputQuad*)outlet->first[0].output -
                 (RING - 1) * ((IS_VOLUME ? frame->z.output_stride : frame->y.output_stride) >> 2);
}

FUNCTION void write_quad(GLOBAL OutputQuad* quad, const Real* values, bool exists) {
  if (sizeof(Output) == 1 && !OUTPUT_IS_SIGNED && !OUTPUT_IS_BOOL) {
    const uint word = saturated_bytes(round_to_int(values[0]), round_to_int(values[1]),
                                      round_to_int(values[2]), round_to_int(values[3]));
    if (exists) *(GLOBAL uint*)quad = word;
  } else if (exists) {
    *quad = to_outputs(values);
  }
}

// While the ring fills, `plane` or `row` is negative.
FUNCTION void store_row(const Real* sums, const Outlet* outlet, GLOBAL OutputQuad* quad, const Frame* frame,
                        int plane, int row) {
  const bool exists = (uint)row < (uint)outlet->rows && (!IS_VOLUME || plane >= 0);
  Real results[4];
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const Destination at = moved(outlet->first[x], frame, plane, row, 0);
    const bool is_stored = exists && (outlet->columns >> x & 1);
    Real others[OTHER_VALUES];
    load_others(others, at, is_stored);
    results[x] = combined(sums[x], others, at, frame, is_stored);
  }
  write_quad(quad, results, exists && outlet->has_quads);
  if (exists && !outlet->has_quads && outlet->columns != 0) {
    UNROLLED_FOR (int x = 0; x < 4; ++x) {
      if (outlet->columns >> x & 1)
        *moved(outlet->first[x], frame, plane, row, 0).output = to_output(results[x]);
    }
  }
}
