// Stores the rows of a thread's four columns, as quads where they lie side by side.
// Takes: CHANNELS, ROWS.

typedef struct {
  Destination first[4];  // Of each column, in the thread's first row.
  int planes, rows;      // How many exist from there on.
  uint columns;          // A bit for each that exists.
  bool has_quads;
} Outlet;

FUNCTION Outlet open_outlet(Destination arrays, const Frame* frame, Corner corner, uint batch) {
  Outlet outlet;
  const int row = IS_VOLUME ? own_row() * ROWS : 0;
  outlet.planes = outputs_from(&frame->z, corner.z);
  outlet.rows = GREATER(outputs_from(&frame->y, corner.y) - row, 0);
  outlet.columns = 0;
  outlet.has_quads = (frame->y.output_stride | frame->z.output_stride) % 4 == 0;
  corner.y += row;
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const int column = own_column() + x;
    const bool exists =
        column < outputs_from(&frame->x, corner.x) * CHANNELS && corner.item + column % CHANNELS < batch;
    outlet.first[x] = destination_of(arrays, frame, at_column(corner, column, batch));
    outlet.columns |= (uint)exists << x;
    outlet.has_quads &= exists && outlet.first[x].output == outlet.first[0].output + x;
  }
  outlet.has_quads &= (size_t)outlet.first[0].output % sizeof(OutputQuad) == 0;
  return outlet;
}

// While the ring fills, `plane` or `row` is negative.
FUNCTION void store_row(const Real* sums, const Outlet* outlet, const Frame* frame, int plane, int row) {
  const bool exists = (uint)row < (uint)outlet->rows && (!IS_VOLUME || plane >= 0);
  Real results[4];
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    Real others[2];
    load_others(others, moved(outlet->first[x], frame, plane, row, 0), exists && (outlet->columns >> x & 1));
    results[x] = combined(sums[x], others, frame);
  }
  const OutputQuad quad = to_outputs(results);
  if (outlet->has_quads) {
    const Index quads = plane * (frame->z.output_stride >> 2) + row * (frame->y.output_stride >> 2);
    if (exists) ((GLOBAL OutputQuad*)outlet->first[0].output)[quads] = quad;
  } else if (exists) {
    const Output singles[4] = {quad.x, quad.y, quad.z, quad.w};
    UNROLLED_FOR (int x = 0; x < 4; ++x) {
      if (outlet->columns >> x & 1) *moved(outlet->first[x], frame, plane, row, 0).output = singles[x];
    }
  }
}
