// Which outputs have a sample of some kind in their window, found by dilating a bit for each sample. A word holds one
// thread's BATCH bits of one batch, for the first tile in its low half and for the second in its high half.
//
// The gap marks are of samples that are NaN or, to INTERPOLATE, of those that are not. Those of infinite samples
// follow them. There are two copies of both, which the steps of the dilation write in turn.

FUNCTION uint words_of_marks(const Frame* frame, SHARED const State* state) { return count_batches(frame, state) * THREADS; }

FUNCTION bool is_marked(GLOBAL const uint* marks, uint key, bool second) {
  return marks[key / BATCH_KEYS * THREADS + key % THREADS] >> (key / THREADS % BATCH + (second ? BATCH : 0)) & 1;
}

// The word whose bits are those of the keys `distance` further on.
FUNCTION uint shifted_word(GLOBAL const uint* marks, uint words, uint index, uint distance) {
  const uint key = index % THREADS + distance;
  const uint near = index - index % THREADS + key / BATCH_KEYS * THREADS + key % THREADS;
  const uint bits = key / THREADS % BATCH;
  const uint kept = (0xffffU >> bits) * 0x10001U;
  const uint low = near < words ? marks[near] : 0;
  const uint high = near + THREADS < words ? marks[near + THREADS] : 0;
  return (low >> bits & kept) | (high << (BATCH - bits) & ~kept);
}

#define DILATION_RADIX 4

FUNCTION int dilation_steps(int taps) { return taps > 1 ? (33 - clz((uint)taps - 1)) / 2 : 0; }

// Returns where the marks of the outputs are. `kinds` is 1 for the gap marks alone, or 0 to do nothing.
FUNCTION GLOBAL const uint* mark_outputs(GLOBAL uint* marks, int kinds, SHARED const State* state, SOURCE source,
                                         Margins margins, const Frame* frame, Real fill) {
  const uint words = words_of_marks(frame, state);
  PRIVATE_LOOP for (uint batch = 0; batch < (kinds > 0 ? count_batches(frame, state) : 0); ++batch) {
    uint gaps = 0;
    uint infinities = 0;
    PRIVATE_LOOP for (int which = 0; which < 2; ++which) {
      Real samples[BATCH];
      read_batch(samples, source, margins, frame, tile_corner(state, which), batch, fill);
      gaps >>= BATCH;
      infinities >>= BATCH;
      UNROLL for (int i = 0; i < BATCH; ++i) gaps |= (samples[i] != samples[i]) != INTERPOLATE ? 1U << (BATCH + i) : 0;
      if (kinds < 2) continue;
      UNROLL for (int i = 0; i < BATCH; ++i) infinities |= isinf(samples[i]) ? 1U << (BATCH + i) : 0;
    }
    marks[batch * THREADS + thread_index()] = gaps;
    if (kinds == 2) marks[words + batch * THREADS + thread_index()] = infinities;
  }

  const int x_steps = dilation_steps(frame->x.taps);
  const int y_steps = dilation_steps(frame->y.taps);
  const int steps = ROUNDS(kinds > 0 ? x_steps + y_steps + dilation_steps(frame->z.taps) : 0);
  KEEP_ROLLED for (int step = 0; step < steps; ++step) {
    const bool is_x = step < x_steps;
    const bool is_y = !is_x && step < x_steps + y_steps;
    const int taps = is_x ? frame->x.taps : is_y ? frame->y.taps : frame->z.taps;
    const int covered = 1 << 2 * (is_x ? step : is_y ? step - x_steps : step - x_steps - y_steps);
    const int stride_bits = is_x ? 0 : is_y ? FOOTPRINT_X_BITS : PLANE_BITS;
    GLOBAL const uint* RESTRICT const from = marks + step % 2 * 2 * words;
    GLOBAL uint* RESTRICT const to = marks + (step + 1) % 2 * 2 * words;
    synchronize_group_globally();
    PRIVATE_LOOP for (uint start = 0; start < kinds * words; start += THREADS) {
      const uint index = start + thread_index();
      uint word = from[index];
      UNROLL for (int i = 1; i < DILATION_RADIX; ++i) {
        word |= shifted_word(from, kinds * words, index, (uint)min(i * covered, taps - covered) << stride_bits);
      }
      to[index] = word;
    }
  }
  synchronize_group_globally();
  return marks + steps % 2 * 2 * words;
}
