// Stores the rows of a thread's four columns, as quads where they lie side by side.
// Takes: CHANNELS, OUTPUT_TYPE.

typedef struct {
  Destination first[CHANNELS > 1 ? 4 : 1];  // Of each column or the first, in the thread's first row.
  int planes, rows;                         // How many exist from there on.
  uint columns;                             // A bit for each that exists.
  bool is_dense, has_quads;  // All four lie side by side, and in every row they are an aligned quad.
  GLOBAL OutputQuad* quad;   // Moves with the march, and so starts before the first row or plane.
} Outlet;

FUNCTION Destination place_in(const Outlet* outlet, const Frame* frame, int plane, int row, int x) {
  return moved(outlet->first[CHANNELS > 1 ? x : 0], frame, plane, row, CHANNELS > 1 ? 0 : x);
}

// The thread's first output lies at (plane, row, first_column) of the tile.
FUNCTION void open_outlet(Outlet* outlet, Destination arrays, const Frame* frame, Corner corner, uint batch,
                          int plane, int row, int first_column) {
  outlet->planes = GREATER(outputs_from(&frame->z, corner.z) - plane, 0);
  outlet->rows = GREATER(outputs_from(&frame->y, corner.y) - row, 0);
  outlet->columns = 0;
  outlet->is_dense = true;
  corner.z += plane;
  corner.y += row;
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const int column = first_column + x;
    const bool exists =
        column < outputs_from(&frame->x, corner.x) * CHANNELS && corner.item + column % CHANNELS < batch;
    if (CHANNELS > 1 || x == 0)
      outlet->first[x] = destination_of(arrays, frame, at_column(corner, column, batch));
    outlet->columns |= (uint)exists << x;
    outlet->is_dense &= exists && place_in(outlet, frame, 0, 0, x).output == outlet->first[0].output + x;
  }
  outlet->has_quads = outlet->is_dense && (frame->y.output_stride | frame->z.output_stride) % 4 == 0 &&
                      (size_t)outlet->first[0].output % sizeof(OutputQuad) == 0;
  outlet->quad = (GLOBAL OutputQuad*)outlet->first[0].output -
                 LAG * ((IS_VOLUME ? frame->z.output_stride : frame->y.output_stride) >> 2);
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

FUNCTION void write_pair(GLOBAL Output* first, const Real* values) {
  PAIR_OF(OUTPUT_TYPE) pair;
  pair.x = to_output(values[0]);
  pair.y = to_output(values[1]);
  *(GLOBAL PAIR_OF(OUTPUT_TYPE)*)first = pair;
}

// Each store of a warp touches all the sectors of its row, so the fewer the better.
FUNCTION void write_unaligned_quad(GLOBAL Output* first, const Real* values) {
  if ((size_t)first % (2 * sizeof(Output)) == 0) {
    write_pair(first, values);
    write_pair(first + 2, values + 2);
  } else {
    first[0] = to_output(values[0]);
    write_pair(first + 1, values + 1);
    first[3] = to_output(values[3]);
  }
}

// While the ring fills, `plane` or `row` is negative.
FUNCTION void store_row(const Real* sums, const Outlet* outlet, GLOBAL OutputQuad* quad, const Frame* frame,
                        int plane, int row) {
  const bool exists = (uint)row < (uint)outlet->rows && (!IS_VOLUME || (uint)plane < (uint)outlet->planes);
  Real results[4];
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const Destination at = place_in(outlet, frame, plane, row, x);
    const bool is_stored = exists && (outlet->columns >> x & 1);
    Real others[OTHER_VALUES];
    load_others(others, at, is_stored);
    results[x] = combined(sums[x], others, at, frame, is_stored);
  }
  write_quad(quad, results, exists && outlet->has_quads);
  if (!exists || outlet->has_quads || outlet->columns == 0) return;
  if (outlet->is_dense) {
    write_unaligned_quad(place_in(outlet, frame, plane, row, 0).output, results);
  } else {
    UNROLLED_FOR (int x = 0; x < 4; ++x) {
      if (outlet->columns >> x & 1) *place_in(outlet, frame, plane, row, x).output = to_output(results[x]);
    }
  }
}
