// A tile of COLUMNS neighbouring columns: ODD planes of 2^LEVELS rows. src/ops/mersenne/square/gpu/split.hpp
// describes the layout.
// Takes: HAS_NARROW, LEVELS, LOW_BITS, ODD.

#include "mersenne/parts/stages.cl"

#define ROWS (1 << LEVELS)
#define COLUMNS (1 << LOW_BITS)
#define PLANE (ROWS * COLUMNS)
#define POINTS (ODD * PLANE)
// The columns are real, so half the spectrum is enough. In bit-reversed order rows 0 and 1 are their own
// conjugates, and the others pair up within their octave. The half spectrum has row 0, the first half of each
// octave, and last row 1. A bin is one of its points, and a rank one of its rows.
#define HALF_ROWS (ROWS / 2 + 1)
#define BINS (ODD * HALF_ROWS * COLUMNS)

// Winograd's ten factors and the scale, as in thread/odd_dft.cl.
typedef struct {
  WidePart wide[11];
  uint narrow[11 + 1];  // Padded to the alignment of the others.
} OddFactors;

FUNCTION uint plane_of(uint bin) { return bin / (HALF_ROWS * COLUMNS); }
FUNCTION uint rank_of(uint bin) { return bin / COLUMNS - plane_of(bin) * HALF_ROWS; }
FUNCTION uint octave_of(uint bin) {
  return rank_of(bin) == 0 || rank_of(bin) == ROWS / 2 ? 0 : 0x80000000U >> clz(rank_of(bin));
}
FUNCTION uint row_of(uint bin) { return rank_of(bin) == ROWS / 2 ? 1 : rank_of(bin) + octave_of(bin); }
FUNCTION uint bin_position(uint bin) { return plane_of(bin) * PLANE + row_of(bin) * COLUMNS + bin % COLUMNS; }

// Conjugation inverts the odd roots only if they are complex. Row r of 2 o to 4 o - 1 pairs with 6 o - 1 - r.
FUNCTION uint mirror_position(uint bin, bool are_roots_real) {
  const uint plane = are_roots_real || plane_of(bin) == 0 ? plane_of(bin) : ODD - plane_of(bin);
  const uint row = octave_of(bin) == 0 ? row_of(bin) : 5 * octave_of(bin) - 1 - rank_of(bin);
  return plane * PLANE + row * COLUMNS + bin % COLUMNS;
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

// Where the even word of a bin lies in the spectrum. The planes of a row are neighbours, since they
// share roots.
FUNCTION uint spectrum_index(uint bin, uint tile, uint tiles) {
  return ((rank_of(bin) * ODD + plane_of(bin)) * tiles + tile) * 2 * COLUMNS + bin % COLUMNS;
}

// Loads in flight for each thread, in points.
#define BATCH 4

FUNCTION void load_spectrum(SHARED Wide* wide_tile, SHARED Narrow* narrow_tile, GLOBAL const Wide* wide,
                            GLOBAL const Narrow* narrow, uint tile, uint tiles, int thread) {
  const int batch = LESSER(BATCH + 1, CEIL_DIV(BINS, THREADS));
  FOR_BATCHES(first, BINS, batch) {
    Wide wide_words[BATCH + 1][2];
    Narrow narrow_words[BATCH + 1][2];
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint word = spectrum_index(min(first + i * THREADS, BINS - 1), tile, tiles);
      UNROLLED_FOR (int side = 0; side < 2; ++side) {
        wide_words[i][side] = wide[word + side * COLUMNS];
        if (HAS_NARROW) narrow_words[i][side] = narrow[word + side * COLUMNS];
      }
    }
    UNROLLED_FOR (int i = 0; i < batch; ++i) {
      const uint bin = first + i * THREADS;
      if (bin >= BINS) continue;
      real_fft_join(wide_tile, wide_words[i][0], wide_words[i][1], bin);
      if (HAS_NARROW) real_fft_join(narrow_tile, narrow_words[i][0], narrow_words[i][1], bin);
    }
  }
  synchronize_group();
}

FUNCTION void store_spectrum(SHARED const Wide* wide_tile, SHARED const Narrow* narrow_tile,
                             GLOBAL Wide* wide, GLOBAL Narrow* narrow, uint tile, uint tiles, int thread) {
  FOR_EACH(bin, BINS) {
    real_fft_split(wide_tile, wide + spectrum_index(bin, tile, tiles), bin);
    if (HAS_NARROW) real_fft_split(narrow_tile, narrow + spectrum_index(bin, tile, tiles), bin);
  }
}
