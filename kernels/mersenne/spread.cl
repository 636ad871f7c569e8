// Adds the carries to a tile's words, weights them, and transforms its columns into the spectrum.
// Takes: CARRIES_FAR, ODD.

#include "mersenne/parts/digits.cl"

// Two words back. That is two planes back, and past a tile's first column in the tile before.
FUNCTION uint point_before(uint point, uint points) {
  const uint tile = point / POINTS, position = point % POINTS;
  const uint plane_start = (position / PLANE + 2 * ODD - 2) % ODD * PLANE, within = position % PLANE;
  if (position % COLUMNS != 0) return tile * POINTS + plane_start + within - 1;
  return tile != 0 ? (tile - 1) * POINTS + plane_start + within + COLUMNS - 1
                   : points - POINTS + plane_start + (within - 1) % PLANE;
}

// With short words, a carry would unbalance the second word, so what passes it goes on to the next point.
FUNCTION long overflow_before(GLOBAL const long* state, uint point, uint fraction, Words words) {
  const uint points = words.count / 2, before = point_before(point, points);
  const uint odd = reduced_once(fraction + words.long_count, words.count),
             even = reduced_once(odd + words.long_count, words.count);
  const PAIR_OF(long) pair = with_carry(load_words(state, points, before),
                                        state[point_before(before, points)], is_long(even, words), words);
  return high_bits(pair.y, is_long(odd, words), words);
}

KERNEL faltung_mersenne_spread(GLOBAL const long* RESTRICT state, GLOBAL Wide* wide, GLOBAL Narrow* narrow,
                               GLOBAL const Wide* RESTRICT wide_roots,
                               GLOBAL const Narrow* RESTRICT narrow_roots,
                               GLOBAL const Weight* RESTRICT weights, OddFactors factors, Words words) {
  DECLARE_TILES(POINTS);
  const int thread = thread_index();
  const uint points = words.count / 2, tile = group_index();

  FOR_BATCHES(first, POINTS, BATCH) {
    PAIR_OF(long) pairs[BATCH];
    long carries[BATCH];
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
      const uint point = tile * POINTS + min(first + i * THREADS, POINTS - 1);
      pairs[i] = load_words(state, points, point);
      carries[i] = state[point_before(point, points)];
    }
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
      const int position = first + i * THREADS;
      if (POINTS % (BATCH * THREADS) != 0 && position >= POINTS) continue;
      Weight own[2];
      find_weights(own, weights, tile, position, words);
      PAIR_OF(long) pair = with_carry(pairs[i], carries[i], is_long(own[0].fraction, words), words);
      if (CARRIES_FAR) {
        pair.x += overflow_before(state, tile * POINTS + position, own[0].fraction, words);
        pair.y = low_bits(pair.y, is_long(own[1].fraction, words), words);
      }
      weight_words(wide_tile, narrow_tile, own, position, pair, words);
    }
  }
  synchronize_group();
  run_odd_stages(wide_tile, narrow_tile, &factors, thread, false);
  run_column_stages(wide_tile, narrow_tile, wide_roots, narrow_roots, thread, false);
  store_spectrum(wide_tile, narrow_tile, wide, narrow, wide_roots, narrow_roots, tile, group_count(), thread);
}
