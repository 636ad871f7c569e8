// A tile's footprint is the samples under its outputs, in a box of 2^FOOTPRINT_Y_BITS x 2^FOOTPRINT_X_BITS to
// a plane. A key is a position in that box. The group reads it in batches of neighbouring keys, BATCH for
// each thread.
// Takes: FOOTPRINT_X_BITS, FOOTPRINT_Y_BITS.

#define BATCH 16
#define BATCH_KEYS (BATCH * THREADS)
#define FOOTPRINT_WIDTH (1 << FOOTPRINT_X_BITS)
#define PLANE_BITS (FOOTPRINT_Y_BITS + FOOTPRINT_X_BITS)

FUNCTION uint key_at(int z, int y, int x) {
  return ((uint)z << PLANE_BITS) + ((uint)y << FOOTPRINT_X_BITS) + x;
}
FUNCTION int key_z(uint key) { return key >> PLANE_BITS; }
FUNCTION int key_y(uint key) { return key >> FOOTPRINT_X_BITS & ((1U << FOOTPRINT_Y_BITS) - 1); }
FUNCTION int key_x(uint key) { return key & (FOOTPRINT_WIDTH - 1); }

FUNCTION uint own_key(uint batch, int i) { return batch * BATCH_KEYS + i * THREADS + thread_index(); }

FUNCTION uint count_batches(const Frame* frame, SHARED const State* state) {
  return key_at(planes_out(frame, state) + frame->z.taps - 1, 0, 0) / BATCH_KEYS;
}

// Batches that no output reaches are zeros.
FUNCTION void read_batch(Real* samples, SOURCE source, Margins margins, const Frame* frame, Corner corner,
                         uint batch, Real fill, bool pads_with_zeros) {
  const uint first = batch * BATCH_KEYS;
  const Window window = window_at(frame, margins, corner, key_z(first), key_y(first), key_x(first));
  const int row = key_y(thread_index());
  const int column = key_x(thread_index());
  if (corner.x >= frame->x.outputs || key_y(first) >= outputs_from(&frame->y, corner.y) + frame->y.taps - 1 ||
      key_x(first) >= outputs_from(&frame->x, corner.x) + frame->x.taps - 1) {
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) samples[i] = 0;
  } else if (pads_with_zeros || is_interior(frame, window, CEIL_DIV(BATCH_KEYS, FOOTPRINT_WIDTH),
                                            LESSER(BATCH_KEYS, FOOTPRINT_WIDTH))) {
    const PAIR_OF(uint) rows = offsets_inside(&frame->y, window.y + row, window.plane < 0 ? 0 : BATCH_KEYS);
    const PAIR_OF(uint) columns = offsets_inside(&frame->x, window.x + column, BATCH_KEYS);
    Index line = first_offset(frame, window) + row * frame->y.input_stride + column * frame->x.input_stride;
    Index next = line;
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
      if (i > 0 && key_x(i * THREADS) == 0)
        next = line += CEIL_DIV(THREADS, FOOTPRINT_WIDTH) * frame->y.input_stride;
      const bool is_inside =
          key_y(i * THREADS) - rows.x < rows.y && key_x(i * THREADS) - columns.x < columns.y;
      samples[i] = to_real(is_inside ? source[next] : (Input)0);
      next += THREADS * frame->x.input_stride;
    }
  } else {
    // The places come first, so that the loads are in flight together.
    Place places[BATCH];
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
      places[i] = place_of(frame, margins, window, row + key_y(i * THREADS), column + key_x(i * THREADS));
    }
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) samples[i] = load_sample(source, places[i], fill);
  }
}
