// Takes: ROWS.

// Stores each thread's ROWS x 4 sums, which start at (row, column) of the tile. Where whole quads cannot be
// stored, the sums pass through shared memory so that neighbouring threads still write neighbouring elements.
FUNCTION void store_tile(const Real* sums, SHARED Real* tile, Destination arrays, const Frame* frame,
                         Corner corner, int row, int column) {
  const Destination first = destination_of(arrays, frame, corner);
  const Index y_stride = frame->y.output_stride;
  const Index x_stride = frame->x.output_stride;
  const int rows = outputs_from(&frame->y, corner.y);
  const int columns = outputs_from(&frame->x, corner.x);

  const bool as_quads = x_stride == 1 && y_stride % 4 == 0 && columns % 4 == 0 &&
                        (size_t)first.output % sizeof(OutputQuad) == 0;
  if (as_quads) {
    Destination own = moved(first, frame, 0, row, column);
    GLOBAL OutputQuad* quad = (GLOBAL OutputQuad*)first.output + row * (y_stride >> 2) + column / 4;
    UNROLLED_FOR (int y = 0; y < ROWS; ++y, quad += y_stride >> 2) {
      store_quad(sums + 4 * y, quad, own, frame, y < rows - row && column < columns);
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
  // With a pointer of its own, the output takes two instructions fewer for each element.
  GLOBAL Output* outputs = first.output + own_y * y_stride + own_x * x_stride;
  Destination line = moved(first, frame, 0, own_y, own_x);
  UNROLLED_FOR (int y = 0; y < TILE_HEIGHT; y += CEIL_DIV(THREADS, TILE_WIDTH)) {
    UNROLLED_FOR (int x = 0; x < TILE_WIDTH; x += THREADS) {
      Destination at = moved(line, frame, 0, 0, x);
      at.output = outputs + x * x_stride;
      store(tile[y * TILE_WIDTH + x + thread_index()], at, frame,
            !as_quads && y < rows - own_y && x < columns - own_x);
    }
    outputs += CEIL_DIV(THREADS, TILE_WIDTH) * y_stride;
    line = moved(line, frame, 0, CEIL_DIV(THREADS, TILE_WIDTH), 0);
  }
}
