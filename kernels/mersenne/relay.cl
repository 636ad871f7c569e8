// `gather` and the next `spread` in one, for devices that start groups in order: each hands its carries to
// the next.
//
// A group hands on before it waits, so no wait is longer than one group's first half. The first tile needs
// the last one's carries, so an extra group at the front makes just those.
// Takes: ODD.

#include "mersenne/parts/digits.cl"

// A chain is the run of neighbouring points that crosses the tile. It moves on by two planes with each
// column.
#define CHAINS (ODD * ROWS)

FUNCTION uint chain_row(uint chain, int column) {
  return ODD == 1 ? chain : reduced_once(chain + 2 * column % ODD * ROWS, CHAINS);
}

// The lowest bit tells this launch's carries from the last one's.
FUNCTION long await_carry(GLOBAL long* slot, int parity) {
  long tagged = peek(slot);
  while ((tagged & 1) != parity) tagged = peek(slot);
  return tagged >> 1;
}

KERNEL faltung_mersenne_relay(GLOBAL Wide* wide, GLOBAL Narrow* narrow, GLOBAL const Wide* wide_roots,
                              GLOBAL const Narrow* narrow_roots, GLOBAL const Weight* weights,
                              OddFactors inverse_factors, OddFactors factors, Words words,
                              Decrement decrement, GLOBAL uint* alarm, GLOBAL long* carries, int parity) {
  DECLARE_TILES(POINTS);
  SHARED PAIR_OF(long)* const waiting = (SHARED PAIR_OF(long)*)wide_tile;
  const int thread = thread_index();
  const uint group = group_index(), tiles = group_count() - 1, tile = (group == 0 ? tiles : group) - 1;

  await_earlier_kernel();
  load_spectrum(wide_tile, narrow_tile, wide, narrow, wide_roots, narrow_roots, tile, tiles, thread);
  run_column_stages(wide_tile, narrow_tile, wide_roots, narrow_roots, thread, true);
  run_odd_stages(wide_tile, narrow_tile, &inverse_factors, thread, true);
  subtract_decrement(wide_tile, narrow_tile, weights, tile, decrement, words);

  float worst = 0;
  FOR_EACH(chain, CHAINS) {
    long carry = 0;
    UNROLLED_FOR (int column = 0; column < COLUMNS; ++column) {
      const uint position = chain_row(chain, column) * COLUMNS + column;
      Weight own[2];
      find_weights(own, weights, tile, position, words);
      const PAIR_OF(long) pair =
          unweight_and_carry(wide_tile, narrow_tile, own, position, words, &carry, &worst);
      if (column == 0) waiting[swizzled(position)] = pair;
      if (column != 0) weight_words(wide_tile, narrow_tile, own, position, pair, words);
    }
    const uint next = chain_row(chain, COLUMNS);
    post(carries + group * CHAINS + (group == 0 ? next / ROWS * ROWS + (next + 1) % ROWS : next),
         2 * carry + parity);
  }
  report_round_off(alarm, worst);
  MAY_LEAVE_IF(group == 0);
  FOR_EACH(chain, CHAINS) {
    // The last tile may be overwritten only once the extra group has read it.
    if (group == tiles) await_carry(carries + chain, parity);
    const long carry = group == 0 ? 0 : await_carry(carries + (group - 1) * CHAINS + chain, parity);
    const uint position = chain * COLUMNS;
    Weight own[2];
    find_weights(own, weights, tile, position, words);
    const PAIR_OF(long) pair =
        with_carry(waiting[swizzled(position)], carry, is_long(own[0].fraction, words), words);
    weight_words(wide_tile, narrow_tile, own, position, pair, words);
  }
  synchronize_group();

  run_odd_stages(wide_tile, narrow_tile, &factors, thread, false);
  run_column_stages(wide_tile, narrow_tile, wide_roots, narrow_roots, thread, false);
  if (group != 0)
    store_spectrum(wide_tile, narrow_tile, wide, narrow, wide_roots, narrow_roots, tile, tiles, thread);
}
