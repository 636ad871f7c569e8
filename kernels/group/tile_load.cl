// Fills SHARED_HEIGHT x SHARED_WIDTH of shared memory with a window of the extended input. In the interior, the
// TILE_WIDTH columns and the halo go separately, so that most offsets are constants.

// The count of items across is in quads or in single samples.
FUNCTION void load_quads(SHARED Real* tile, SOURCE source, Index first, int y_stride, int start, int across) {
  UNROLL for (int base = 0; base < SHARED_HEIGHT * across; base += THREADS) {
    const uint item = base + thread_index();
    const int row = item / across;
    const int column = start + 4 * (item % across);
    if (base + THREADS <= SHARED_HEIGHT * across || row < SHARED_HEIGHT) {
      *(SHARED RealQuad*)(tile + row * SHARED_WIDTH + column) = to_reals(read_quad(source, first, row * y_stride + column));
    }
  }
}

FUNCTION void load_singles(SHARED Real* tile, SOURCE source, Index first, int y_stride, int x_stride, int start,
                           int across) {
  UNROLL for (int base = 0; base < SHARED_HEIGHT * across; base += THREADS) {
    const uint item = base + thread_index();
    const int row = item / across;
    const int column = start + item % across;
    if (base + THREADS <= SHARED_HEIGHT * across || row < SHARED_HEIGHT) {
      tile[row * SHARED_WIDTH + column] = to_real(read_stored(source, first, row * y_stride + column * x_stride));
    }
  }
}

FUNCTION void load_anywhere(SHARED Real* tile, SOURCE source, Margins margins, const Frame* frame, Window window,
                            Real fill) {
  const uint count = SHARED_HEIGHT * SHARED_WIDTH;
  KEEP_ROLLED for (uint start = thread_index(); start < count; start += 4 * THREADS) {
    Real some[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      const uint item = LESSER(start + i * THREADS, count - 1);
      some[i] = load_sample(source, place_of(frame, margins, window, item / SHARED_WIDTH, item % SHARED_WIDTH), fill);
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (start + i * THREADS < count) tile[start + i * THREADS] = some[i];
    }
  }
}

FUNCTION void load_tile(SHARED Real* tile, SOURCE source, Margins margins, const Frame* frame, Window window, Real fill) {
  const int y_stride = (int)frame->y.input_stride;
  const int x_stride = (int)frame->x.input_stride;
  const Index first = first_offset(frame, window);
  if (!is_interior(frame, window, SHARED_HEIGHT, SHARED_WIDTH)) {
    load_anywhere(tile, source, margins, frame, window, fill);
  } else if (x_stride == 1 && y_stride % 4 == 0 && starts_a_quad(source, first)) {
    load_quads(tile, source, first, y_stride, TILE_WIDTH, (SHARED_WIDTH - TILE_WIDTH) / 4);
    load_quads(tile, source, first, y_stride, 0, TILE_WIDTH / 4);
  } else {
    load_singles(tile, source, first, y_stride, x_stride, TILE_WIDTH, SHARED_WIDTH - TILE_WIDTH);
    load_singles(tile, source, first, y_stride, x_stride, 0, TILE_WIDTH);
  }
}
