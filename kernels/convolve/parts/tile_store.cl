// Takes: ROWS.

// Stores each thread's ROWS x 4 sums, which start at (row, column) of the tile. Where whole quads cannot be
// stored, the sums pass through shared memory so that neighbouring threads still write neighbouring elements.
FUNCTION void store_tile(const Real* sums, SHARED Real* tile, Destination arrays, const Frame* frame,
                         Corner corner, int row, int column) {
  const Destination first = destination_of(arrays, frame, corner);
  const int rows = outputs_from(&frame->y, corner.y);
  const int columns = outputs_from(&frame->x, corner.x);

  const bool as_quads = frame->x.output_stride == 1 && frame->y.output_stride % 4 == 0 && columns % 4 == 0 &&
                        (size_t)first.output % sizeof(OutputQuad) == 0;
  if (as_quads) {
    Destination own = moved(first, frame, 0, row, column);
    UNROLLED_FOR (int y = 0; y < ROWS; ++y) {
      store_quad(sums + 4 * y, own, frame, y < rows - row && column < columns);
      own = moved(own, frame, 0, 1, 0);
    }
  }
  MAY_LEAVE_IF(as_quads);

  synchronize_group();
  UNROLLED_FOR (int y = 0; y < ROWS; ++y) {
    RealQuad quad;
    quad.x = sums[4 * y];
    quad.y = sums[4 * y + 1];
    quad.z = sums[4 * y + 2];
    quad.w = sums[4 * y + 3];
    *(SHARED RealQuad*)(tile + (row + y) * TILE_WIDTH + column) = quad;
  }
  synchronize_group();
  const int own_y = thread_index() / TILE_WIDTH;
  const int own_x = thread_index() % TILE_WIDTH;
  Destination line = moved(first, frame, 0, own_y, own_x);
  UNROLLED_FOR (int y = 0; y < TILE_HEIGHT; y += CEIL_DIV(THREADS, TILE_WIDTH)) {
    UNROLLED_FOR (int x = 0; x < TILE_WIDTH; x += THREADS) {
      store(tile[y * TILE_WIDTH + x + thread_index()], moved(line, frame, 0, 0, x), frame,
            !as_quads && y < rows - own_y && x < columns - own_x);
    }
    line = moved(line, frame, 0, CEIL_DIV(THREADS, TILE_WIDTH), 0);
  }
}
