// Where a thread stands in its tile, and what a column of the tile stands for.
// Takes: CHANNELS, THREADS_ACROSS.

FUNCTION int own_column() { return thread_index() % THREADS_ACROSS * 4; }
FUNCTION int own_row() { return thread_index() / THREADS_ACROSS; }

// The pixel and the item of a column, counted from `corner`. A channel past the batch repeats its last item.
FUNCTION Corner at_column(Corner corner, uint column, uint batch) {
  corner.x += column / CHANNELS;
  if (CHANNELS > 1) corner.item = LESSER((uint)corner.item + column % CHANNELS, batch - 1);
  return corner;
}

FUNCTION RealQuad quad_of(const Real* values) {
  RealQuad quad;
  quad.x = values[0];
  quad.y = values[1];
  quad.z = values[2];
  quad.w = values[3];
  return quad;
}
