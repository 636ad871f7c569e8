// Transforms a tile's columns back from the spectrum, removes the weights, joins the fields and carries
// within points.

#include "mersenne/parts/digits.cl"

KERNEL faltung_mersenne_gather(GLOBAL long* RESTRICT state, GLOBAL const Wide* RESTRICT wide,
                               GLOBAL const Narrow* RESTRICT narrow, GLOBAL const Wide* RESTRICT wide_roots,
                               GLOBAL const Narrow* RESTRICT narrow_roots,
                               GLOBAL const Weight* RESTRICT weights, OddFactors factors, Words words,
                               Decrement decrement, GLOBAL uint* alarm) {
  DECLARE_TILES(POINTS);
  const int thread = thread_index();
  const uint tile = group_index();

  load_spectrum(wide_tile, narrow_tile, wide, narrow, wide_roots, narrow_roots, tile, group_count(), thread);
  run_column_stages(wide_tile, narrow_tile, wide_roots, narrow_roots, thread, true);
  run_odd_stages(wide_tile, narrow_tile, &factors, thread, true);
  subtract_decrement(wide_tile, narrow_tile, weights, tile, decrement, words);

  float worst = 0;
  FOR_EACH(position, POINTS) {
    Weight own[2];
    find_weights(own, weights, tile, position, words);
    long carry = 0;
    const PAIR_OF(long) pair =
        unweight_and_carry(wide_tile, narrow_tile, own, position, words, &carry, &worst);
    store_words(state, words.count / 2, tile * POINTS + position, pair.x, pair.y, carry);
  }
  report_round_off(alarm, worst);
}
