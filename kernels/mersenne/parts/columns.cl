// A tile of COLUMNS neighbouring columns: ODD planes of ROWS rows. Whole stages in shared memory split a
// column into BLOCKS blocks, and its last EDGE_LEVELS levels are done on the way to and from the spectrum.
// src/ops/mersenne/square/gpu/split.hpp describes the layout.
// Takes: EDGE_LEVELS, HAS_NARROW, LEVELS, LOW_BITS, ODD.

#include "mersenne/parts/stages.cl"

#define BLOCKS (1 << LEVELS)
#define BLOCK_ROWS (1 << EDGE_LEVELS)
#define ROWS (BLOCKS * BLOCK_ROWS)
#define COLUMNS (1 << (LOW_BITS - EDGE_LEVELS))
#define PLANE (ROWS * COLUMNS)
#define POINTS (ODD * PLANE)

// Winograd's ten factors and the scale, as in thread/odd_dft.cl.
typedef struct {
  WidePart wide[11];
  uint narrow[11 + 1];  // Padded to the alignment of the others.
} OddFactors;

// The columns are real, so half the spectrum is enough. In bit-reversed order blocks 0 and 1 are their own
// conjugates, and the others pair up within their octave. The half spectrum has block 0, the first half of
// each octave, and last block 1. A rank is one of its blocks, and a bin is one column of that in one plane.
#define LAST_RANK (BLOCKS / 2)
#define BINS (ODD * (LAST_RANK + 1) * COLUMNS)

FUNCTION bool is_of_last_rank(uint bin) { return bin >= ODD * LAST_RANK * COLUMNS; }
FUNCTION uint plane_of(uint bin) {
  return is_of_last_rank(bin) ? bin / COLUMNS - ODD * LAST_RANK : bin / (LAST_RANK * COLUMNS);
}

// Neighbouring threads take blocks that the swizzle puts in different banks.
FUNCTION uint rank_of(uint bin) {
  const uint rank = bin / COLUMNS;
  return is_of_last_rank(bin) ? LAST_RANK
                              : (rank ^ (EDGE_LEVELS > 0 ? (rank & 3) << (3 - EDGE_LEVELS) : 0)) % LAST_RANK;
}

FUNCTION uint octave_of(uint bin) {
  return rank_of(bin) % LAST_RANK == 0 ? 0 : 0x80000000U >> clz(rank_of(bin));
}
FUNCTION uint own_block(uint bin) { return is_of_last_rank(bin) ? 1 : rank_of(bin) + octave_of(bin); }
FUNCTION uint bin_position(uint bin) {
  return plane_of(bin) * PLANE + (own_block(bin) << LOW_BITS) + bin % COLUMNS;
}

// Conjugation inverts the odd roots only if they are complex. Block b of 2 o to 4 o - 1 pairs with 6 o - 1 -
// b.
FUNCTION uint mirror_position(uint bin, bool are_roots_real) {
  const uint plane = are_roots_real || plane_of(bin) == 0 ? plane_of(bin) : ODD - plane_of(bin);
  const uint block = octave_of(bin) == 0 ? own_block(bin) : 5 * octave_of(bin) - 1 - rank_of(bin);
  return plane * PLANE + (block << LOW_BITS) + bin % COLUMNS;
}

// Where the tile's part of a bin's row starts in the spectrum. The planes of a row are neighbours, since they
// share roots.
FUNCTION uint spectrum_index(uint bin, int row, uint tile, uint tiles) {
  return (((rank_of(bin) * BLOCK_ROWS + row) * ODD + plane_of(bin)) * tiles + tile) * 2 * COLUMNS;
}

// Threads move 16 bytes at a time, side by side. So the wide field has the tile's even words before its odd
// ones, and the narrow field has them in order.
FUNCTION void store_column(GLOBAL Wide* part, uint column, Wide even, Wide odd) {
  part[column] = even;
  part[COLUMNS + column] = odd;
}

FUNCTION void store_column(GLOBAL Narrow* part, uint column, Narrow even, Narrow odd) {
  const QUAD_OF(uint) both = {even.x, even.y, odd.x, odd.y};
  ((GLOBAL QUAD_OF(uint)*)part)[column] = both;
}

FUNCTION void load_column(Wide* words, GLOBAL const Wide* part, uint column) {
  words[0] = load_once(part + column);
  words[1] = load_once(part + COLUMNS + column);
}

FUNCTION void load_column(Narrow* words, GLOBAL const Narrow* part, uint column) {
  const QUAD_OF(uint) both = load_once((GLOBAL const QUAD_OF(uint)*)part + column);
  words[0] = make_element(both.x, both.y);
  words[1] = make_element(both.z, both.w);
}

#include "mersenne/parts/as_wide.cl"
#include "mersenne/parts/column_steps.cl"
#include "mersenne/parts/as_narrow.cl"
#include "mersenne/parts/column_steps.cl"

FUNCTION void run_column_stages(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile,
                                GLOBAL const Wide* wide_roots, GLOBAL const Narrow* narrow_roots, int thread,
                                bool is_inverse) {
  UNROLLED_FOR (int done_stages = 0; done_stages < STAGES; ++done_stages) {
    const int stage = is_inverse ? STAGES - 1 - done_stages : done_stages;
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

// Points whose loads a thread has in flight.
#define BATCH 4

FUNCTION void load_spectrum(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, GLOBAL const Wide* wide,
                            GLOBAL const Narrow* narrow, GLOBAL const Wide* wide_roots,
                            GLOBAL const Narrow* narrow_roots, uint tile, uint tiles, int thread) {
  const int batch = LESSER((BATCH + 1) / BLOCK_ROWS, CEIL_DIV(BINS, THREADS));
  FOR_BATCHES(first, BINS, batch) {
    if (first >= BINS) continue;
    Wide wide_words[2 * (BATCH + 1)];
    Narrow narrow_words[2 * (BATCH + 1)];
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint bin = min(first + i * THREADS, BINS - 1);
      if (HAS_NARROW) load_bin(narrow_words + 2 * BLOCK_ROWS * i, narrow, bin, tile, tiles);
      load_bin(wide_words + 2 * BLOCK_ROWS * i, wide, bin, tile, tiles);
    }
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint bin = first + i * THREADS;
      if (bin >= BINS) continue;
      if (HAS_NARROW) join_bin(narrow_tile, narrow_words + 2 * BLOCK_ROWS * i, narrow_roots, bin);
      join_bin(wide_tile, wide_words + 2 * BLOCK_ROWS * i, wide_roots, bin);
    }
  }
  synchronize_group();
}

FUNCTION void store_spectrum(SHARED const Wide* wide_tile, SHARED const Narrow* narrow_tile,
                             GLOBAL Wide* wide, GLOBAL Narrow* narrow, GLOBAL const Wide* wide_roots,
                             GLOBAL const Narrow* narrow_roots, uint tile, uint tiles, int thread) {
  FOR_EACH(bin, BINS) {
    store_bin(wide_tile, wide, wide_roots, bin, tile, tiles);
    if (HAS_NARROW) store_bin(narrow_tile, narrow, narrow_roots, bin, tile, tiles);
  }
}
