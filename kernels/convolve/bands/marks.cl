// Which outputs have a sample of some kind in their window, found by dilating a bit for each sample. A word
// holds one thread's BATCH bits of one batch, for the first tile in its low half and for the second in its
// high half.
//
// The marks of each kind follow one another, in two copies that the steps of the dilation write in turn. The
// first kind is of samples that are NaN or, to INTERPOLATE, of those that are not.
// Takes: FOOTPRINT_X_BITS, INTERPOLATE, PATCH_ROWS.

#define BRIGHT_MARKS 1  // This kind and the next only to INTERPOLATE.
#define NONZERO_MARKS 2
#define INFINITY_MARKS (INTERPOLATE ? 3 : 1)
#define KINDS (INFINITY_MARKS + 1)
#define WORDS_AT_ONCE 4  // So that their loads are in flight together.

FUNCTION uint words_of_marks(const Frame* frame, SHARED const State* state) {
  return count_batches(frame, state) * THREADS;
}

// A bit for each of the PATCH_ROWS outputs from a key down. Those past the tile's last mean nothing.
FUNCTION uint marks_down(GLOBAL const uint* marks, uint key, bool second) {
  uint bits = 0;
  UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i, key += FOOTPRINT_WIDTH) {
    bits |=
        (marks[key / BATCH_KEYS * THREADS + key % THREADS] >> (key / THREADS % BATCH + (second ? BATCH : 0)) &
         1)
        << i;
  }
  return bits;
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

#define HOLDS_NUMBER 1U

// Makes the first `kinds` of marks for the samples, and notes in the census what there is.
FUNCTION void mark_samples(GLOBAL uint* marks, int kinds, SHARED State* state, SOURCE source, Margins margins,
                           const Frame* frame, Real fill, Run run) {
  const uint words = words_of_marks(frame, state);
  uint census = 0;
  PRIVATE_FOR (uint batch = 0; batch < (kinds > 0 ? count_batches(frame, state) : 0); ++batch) {
    uint bits[KINDS];
    UNROLLED_FOR (int kind = 0; kind < KINDS; ++kind) bits[kind] = 0;
    PRIVATE_FOR (int which = 0; which < 2; ++which) {
      Real samples[BATCH];
      read_batch(samples, source, margins, frame, tile_corner(state, which), batch, fill,
                 run.pads_with_zeros);
      const Real least = state->findings & LACKS_PROBES ? magnitude_at(state->descents[which].bright) : 0;
      UNROLLED_FOR (int kind = 0; kind < KINDS; ++kind) bits[kind] >>= BATCH;
      UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
        const uint bit = 1U << (BATCH + i);
        if ((samples[i] != samples[i]) != INTERPOLATE) bits[0] |= bit;
        if (INTERPOLATE && fabs(samples[i]) >= least) bits[BRIGHT_MARKS] |= bit;
        if (INTERPOLATE && fabs(samples[i]) > 0) bits[LESSER(NONZERO_MARKS, KINDS - 1)] |= bit;
      }
      if (kinds < KINDS) continue;
      UNROLLED_FOR (int i = 0; i < BATCH; ++i)
        bits[INFINITY_MARKS] |= isinf(samples[i]) ? 1U << (BATCH + i) : 0;
    }
    census |= (bits[0] != (INTERPOLATE ? ~0U : 0) ? HOLDS_NAN : 0) |
              (bits[0] != (INTERPOLATE ? 0 : ~0U) ? HOLDS_NUMBER : 0);
    UNROLLED_FOR (int kind = 0; kind < KINDS; ++kind) {
      if (kind < kinds) marks[kind * words + batch * THREADS + thread_index()] = bits[kind];
    }
  }
  if (census != 0) atomic_or(&state->census, census);
}

// Turns them into marks of the outputs, and returns where those are.
FUNCTION GLOBAL const uint* dilate_marks(GLOBAL uint* marks, int kinds, SHARED const State* state,
                                         const Frame* frame) {
  const uint words = words_of_marks(frame, state);
  const int x_steps = dilation_steps(frame->x.taps);
  const int y_steps = dilation_steps(frame->y.taps);
  const int steps = BARRIER_ROUNDS(kinds > 0 ? x_steps + y_steps + dilation_steps(frame->z.taps) : 0);
  ROLLED_FOR (int step = 0; step < steps; ++step) {
    const bool is_x = step < x_steps;
    const bool is_y = !is_x && step < x_steps + y_steps;
    const int taps = is_x ? frame->x.taps : is_y ? frame->y.taps : frame->z.taps;
    const int axis_step = is_x ? step : is_y ? step - x_steps : step - x_steps - y_steps;
    const int stride_bits = is_x ? 0 : is_y ? FOOTPRINT_X_BITS : PLANE_BITS;
    GLOBAL const uint* RESTRICT const from = marks + step % 2 * KINDS * words;
    GLOBAL uint* RESTRICT const to = marks + (step + 1) % 2 * KINDS * words;
    synchronize_group_globally();
    PRIVATE_FOR (uint start = 0; start < kinds * words; start += WORDS_AT_ONCE * THREADS) {
      uint joined[WORDS_AT_ONCE];
      UNROLLED_FOR (int n = 0; n < WORDS_AT_ONCE; ++n) {
        const uint index = start + n * THREADS + thread_index();
        joined[n] = index < kinds * words ? from[index] : 0;
        UNROLLED_FOR (int i = 1; i < DILATION_RADIX; ++i) {
          joined[n] |=
              shifted_word(from, kinds * words, index, dilation_distance(taps, axis_step, i) << stride_bits);
        }
      }
      UNROLLED_FOR (int n = 0; n < WORDS_AT_ONCE; ++n) {
        const uint index = start + n * THREADS + thread_index();
        if (index < kinds * words) to[index] = joined[n];
      }
    }
  }
  synchronize_group_globally();
  return marks + steps % 2 * KINDS * words;
}
