// A pass of the inverse transform down the columns of the lines. If the one prime is the problem's modulus,
// the last pass writes the `count` sums from `start` to the output instead.

#include "exact/parts/ntt_tile.cl"

KERNEL faltung_exact_ntt_inverse(GLOBAL uint* lines, Pass pass, GLOBAL const Factor* FIXED tables,
                                 GLOBAL const Prime* FIXED primes, GLOBAL ulong* out, Index offset,
                                 uint start, uint count) {
  DECLARE_SHARED(uint, shared);
  admit_next_kernel();
  Tile tile = own_tile(pass, tables, primes);
  uint values[VALUES];
  await_earlier_kernel();
  load_values(values, lines + start_of_line(pass, tile), tile, pass.pitch, STAGES - 1);
  inverse_stages(values, shared, tile, pass);
  tile.thread = held_back(tile.thread) % THREADS;
  if (count == 0) {
    store_values(values, lines + start_of_line(pass, tile), tile, pass.pitch, 0);
  } else {
    const uint step = step_of(pass.pitch, 0);
    uint place = first_place(tile, pass.pitch, 0);
    GLOBAL ulong* sum = out + (offset + place - start);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i, place += step, sum += step) {
      if (place >= start && place < start + count) *sum = reduced_once(values[i], tile.prime);
    }
  }
}
