// A tile of COLUMNS neighbouring columns: ODD planes of 2^LEVELS rows. src/ops/mersenne/square/gpu/split.hpp
// describes the layout.

#include "mersenne/parts/narrow_m31.cl"
#include "mersenne/parts/stages.cl"

#define ROWS (1 << LEVELS)
#define COLUMNS (1 << LOW_BITS)
#define PLANE (ROWS * COLUMNS)
#define POINTS (ODD * PLANE)
// Rows 0 and 1 mirror themselves, and the others each other within their octave. The spectrum keeps row 0,
// the first half of each octave, and last row 1.
#define KEPT_ROWS (ROWS / 2 + 1)
#define KEPT_POINTS (ODD * KEPT_ROWS * COLUMNS)

typedef struct {
  WidePart wide[11];
  uint narrow[12];
} OddFactors;

FUNCTION int odd_unit(int power) { return power == 0 ? 1 : ODD == 7 ? 2 * power : 3 * power + 1; }
FUNCTION int odd_mirror(int power) { return GREATER(ODD, 7) - odd_unit(power); }

FUNCTION uint plane_of(uint kept) { return kept / (KEPT_ROWS * COLUMNS); }
FUNCTION uint rank_of(uint kept) { return kept / COLUMNS - plane_of(kept) * KEPT_ROWS; }
FUNCTION uint octave_of(uint kept) {
  return rank_of(kept) == 0 || rank_of(kept) == ROWS / 2 ? 0 : 0x80000000U >> clz(rank_of(kept));
}
FUNCTION uint kept_row(uint kept) { return rank_of(kept) == ROWS / 2 ? 1 : rank_of(kept) + octave_of(kept); }
FUNCTION uint own_position(uint kept) {
  return plane_of(kept) * PLANE + kept_row(kept) * COLUMNS + kept % COLUMNS;
}

// Conjugation inverts the odd roots only if they are complex.
FUNCTION uint mirror_position(uint kept, bool are_roots_real) {
  const uint plane = are_roots_real || plane_of(kept) == 0 ? plane_of(kept) : ODD - plane_of(kept);
  const uint row = octave_of(kept) == 0 ? kept_row(kept) : 5 * octave_of(kept) - 1 - rank_of(kept);
  return plane * PLANE + row * COLUMNS + kept % COLUMNS;
}

#include "mersenne/parts/as_wide.cl"
#include "mersenne/parts/column_steps.cl"
#include "mersenne/parts/as_narrow.cl"
#include "mersenne/parts/column_steps.cl"

FUNCTION void run_column_stages(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile,
                                GLOBAL const Wide* wide_roots, GLOBAL const Narrow* narrow_roots, int thread,
                                bool is_inverse) {
  UNROLLED_FOR (int turn = 0; turn < STAGES; ++turn) {
    const int stage = is_inverse ? STAGES - 1 - turn : turn;
    FOR_EACH(butterfly, POINTS >> stage_bits(stage)) {
      const int block = block_of(butterfly, stage), step = 1 << bits_before(stage);
      run_stage(wide_tile, wide_roots + block, step, butterfly, stage, stage > 0, is_inverse);
      if (HAS_NARROW)
        run_stage(narrow_tile, narrow_roots + block, step, butterfly, stage, stage > 0, is_inverse);
    }
    synchronize_group();
  }
}

FUNCTION void run_odd_stages(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, const OddFactors* factors,
                             int thread, bool is_inverse) {
  if (ODD > 1) {
    FOR_EACH(position, PLANE) {
      run_odd_stage(wide_tile, position, factors->wide, is_inverse);
      if (HAS_NARROW) run_odd_stage(narrow_tile, position, factors->narrow, is_inverse);
    }
    synchronize_group();
  }
}

// Where the even word of a kept point lies in the spectrum. The planes of a row are neighbours, since they
// share roots.
FUNCTION uint spectrum_index(uint kept, uint tile, uint tiles) {
  return ((rank_of(kept) * ODD + plane_of(kept)) * tiles + tile) * 2 * COLUMNS + kept % COLUMNS;
}

// Loads in flight for each thread, in points.
#define BATCH 4

FUNCTION void load_spectrum(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, GLOBAL const Wide* wide,
                            GLOBAL const Narrow* narrow, uint tile, uint tiles, int thread) {
  const int batch = LESSER(BATCH + 1, CEIL_DIV(KEPT_POINTS, THREADS));
  FOR_BATCHES(first, KEPT_POINTS, batch) {
    Wide wide_words[BATCH + 1][2];
    Narrow narrow_words[BATCH + 1][2];
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint word = spectrum_index(min(first + i * THREADS, KEPT_POINTS - 1), tile, tiles);
      UNROLLED_FOR (int side = 0; side < 2; ++side) {
        wide_words[i][side] = wide[word + side * COLUMNS];
        if (HAS_NARROW) narrow_words[i][side] = narrow[word + side * COLUMNS];
      }
    }
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint kept = first + i * THREADS;
      if (kept >= KEPT_POINTS) continue;
      tangle(wide_tile, wide_words[i][0], wide_words[i][1], kept);
      if (HAS_NARROW) tangle(narrow_tile, narrow_words[i][0], narrow_words[i][1], kept);
    }
  }
  synchronize_group();
}

FUNCTION void store_spectrum(SHARED const Wide* wide_tile, SHARED const Narrow* narrow_tile,
                             GLOBAL Wide* wide, GLOBAL Narrow* narrow, uint tile, uint tiles, int thread) {
  FOR_EACH(kept, KEPT_POINTS) {
    untangle(wide_tile, wide + spectrum_index(kept, tile, tiles), kept);
    if (HAS_NARROW) untangle(narrow_tile, narrow + spectrum_index(kept, tile, tiles), kept);
  }
}
