// One stage of a Stockham transform, included for each STAGE. After stages of DONE points in all, butterfly j
// DONE + k takes the points that lie BUTTERFLIES apart from there, turns point r by the root of order DONE
// RADIX to the power r k, and leaves frequency r at (j RADIX + r) DONE + k. A thread does ROUNDS butterflies.
// Takes: LINE_PITCH.

#include "thread/dft.cl"

// Entry r DONE + k of `roots` is that twiddle.
FUNCTION void OF_STAGE(transform_)(Element* values, Factors roots) {
  const uint rank = rank_in_line(STAGE_ACROSS);
  UNROLLED_FOR (int round = 0; round < ROUNDS; ++round) {
    const Factors own = roots + (rank + round * LINE_THREADS) % DONE;
    Element* const points = values + round * RADIX;
    if (!HAS_BUTTERFLY(rank, round)) continue;
    UNROLLED_FOR (int r = 1; r < RADIX; ++r) {
      if (STAGE > 0) points[r] = mul(points[r], own[r * DONE]);
    }
    OF_STAGE(dft_)(points);
  }
}

// Against bank conflicts, each run of DONE RADIX slots is followed by PADDING more.
FUNCTION void OF_STAGE(send_)(const Element* values, SHARED Part* shared, int part) {
  const uint rank = rank_in_line(STAGE_ACROSS);
  const uint line_start = line_in_group(STAGE_ACROSS) * LINE_PITCH;
  UNROLLED_FOR (int round = 0; round < ROUNDS; ++round) {
    const uint number = rank + round * LINE_THREADS;
    SHARED Part* const own =
        slot_at(shared, line_start + number + number / DONE * (DONE * (RADIX - 1) + PADDING));
    if (!HAS_BUTTERFLY(rank, round)) continue;
    UNROLLED_FOR (int r = 0; r < RADIX; ++r)
      write_slot(slot_at(own, r * DONE), values[round * RADIX + r], part);
  }
}

FUNCTION void OF_STAGE(receive_)(Element* values, SHARED Part* shared, int part) {
  const uint rank = rank_in_line(STAGE_ACROSS);
  const uint line_start = line_in_group(STAGE_ACROSS) * LINE_PITCH;
  UNROLLED_FOR (int round = 0; round < ROUNDS; ++round) {
    const uint number = rank + round * LINE_THREADS;
    SHARED Part* const own = slot_at(shared, line_start + number + number / DONE * EARLIER_PADDING);
    if (!HAS_BUTTERFLY(rank, round)) continue;
    UNROLLED_FOR (int r = 0; r < RADIX; ++r) {
      read_slot(slot_at(own, r * (BUTTERFLIES + BUTTERFLIES / DONE * EARLIER_PADDING)),
                values + round * RADIX + r, part);
    }
  }
}

#undef STAGE
