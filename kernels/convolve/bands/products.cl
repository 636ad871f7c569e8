// Adds the products of listed samples to a thread's column of PATCH_ROWS outputs.
// Takes: MOST_LISTED, PATCH_ROWS.

// By key, into shared memory. That gives the sums one order in every run, and lets outputs find their
// samples.
FUNCTION void sort_lists(SHARED Listed* sorted, GLOBAL const Listed* lists, SHARED const State* state) {
  PRIVATE_FOR (int which = 0; which < 2; ++which) {
    GLOBAL const Listed* const list = lists + which * MOST_LISTED;
    const uint count = state->descents[which].kept;
    PRIVATE_FOR (uint start = 0; start < count; start += THREADS) {
      const Listed own = list[min(start + thread_index(), count - 1)];
      uint rank = 0;
      for (uint other = 0; other < count; ++other) rank += list[other].key < own.key;
      if (start + thread_index() < count) sorted[which * MOST_LISTED + rank] = own;
    }
  }
}

FUNCTION uint first_from(SHARED const Listed* sorted, uint count, uint key) {
  uint below = 0;
  for (uint step = MOST_LISTED; step > 0; step /= 2) {
    if (below + step <= count && sorted[below + step - 1].key < key) below += step;
  }
  return below;
}

// Returns whether there were any.
FUNCTION bool add_products(Real* sums, SHARED const Listed* sorted, uint count,
                           GLOBAL const Real* RESTRICT taps, const Frame* frame, int z, int y, int x) {
  if (count == 0) return false;
  bool has_products = false;
  const uint last = key_at(z + frame->z.taps - 1, y + PATCH_ROWS + frame->y.taps - 2, x + frame->x.taps - 1);
  PRIVATE_FOR (uint index = first_from(sorted, count, key_at(z, y, x)); index < count; ++index) {
    const Listed sample = sorted[index];
    if (sample.key > last) break;
    const int plane = key_z(sample.key) - z;
    const int row = key_y(sample.key) - y;
    const int column = key_x(sample.key) - x;
    if ((uint)column >= (uint)frame->x.taps || (uint)row >= frame->y.taps + PATCH_ROWS - 1U ||
        plane >= frame->z.taps)
      continue;
    has_products = true;
    const int tap = (plane * frame->y.taps + row) * frame->x.taps + column;
    UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i) {
      sums[i] = fma(sample.value,
                    (uint)(row - i) < (uint)frame->y.taps ? taps[tap - i * frame->x.taps] : (Real)0, sums[i]);
    }
  }
  return has_products;
}
