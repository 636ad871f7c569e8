// The odd stage of a tile of columns, and the tile's way to and from the spectrum, for one field.
// Takes: EDGE_LEVELS, ODD.

#include "mersenne/parts/tile_stage.cl"
#include "thread/odd_dft.cl"

// A point's second word has the next remainder modulo ODD, so it goes to the next input.
FUNCTION void run_odd_stage(SHARED POINT* tile, int position, const FACTOR* factors, bool is_inverse) {
  POINT points[MOST_ODD];
  VALUE v[MOST_ODD];
  UNROLLED_FOR (int k = 0; k < ODD; ++k) points[k] = tile[swizzled(position + k * PLANE)];
  UNROLLED_FOR (int k = 0; k < ODD; ++k) {
    POINT point = points[is_inverse ? (ODD - k) % ODD : k];
    if (!is_inverse) point.y = points[(k + ODD - 1) % ODD].y;
    v[k] = as_value(point, REDUCED);
  }
  odd_point_dft(v, factors, is_inverse);
  UNROLLED_FOR (int k = 0; k < ODD; ++k) points[k] = as_point(v[k], REDUCED);
  UNROLLED_FOR (int k = 0; k < ODD; ++k) {
    POINT point = points[k];
    if (is_inverse) point.y = points[(k + 1) % ODD].y;
    tile[swizzled(position + k * PLANE)] = point;
  }
}

// The real-FFT split: a point z and its mirror m hold the remainders of the even and odd words as z + conj(m)
// and (z - conj(m)) / i. Each of those then takes the last levels by itself.
FUNCTION void store_bin(SHARED const POINT* points, GLOBAL POINT* spectrum, GLOBAL const POINT* roots,
                        uint bin, uint tile, uint tiles) {
  VALUE v[2][8];
  UNROLLED_FOR (int row = 0; row < BLOCK_ROWS; ++row) {
    const VALUE z = reduced(as_value(points[swizzled(bin_position(bin), row * COLUMNS)], LAZY));
    const VALUE mirror =
        conjugate(as_value(points[swizzled(mirror_position(bin, ROOTS_ARE_REAL), row * COLUMNS)], LAZY));
    v[0][row] = add(z, mirror);
    v[1][row] = times_i(subtract(mirror, z));
  }
  UNROLLED_FOR (int side = 0; side < 2; ++side)
    split_block(v[side], EDGE_LEVELS, roots + own_block(bin), BLOCKS, true);
  UNROLLED_FOR (int row = 0; row < BLOCK_ROWS; ++row) {
    store_column(spectrum + spectrum_index(bin, row, tile, tiles), bin % COLUMNS, as_point(v[0][row], LAZY),
                 as_point(v[1][row], LAZY));
  }
}

// The even and the odd word of each row in turn.
FUNCTION void load_bin(POINT* words, GLOBAL const POINT* spectrum, uint bin, uint tile, uint tiles) {
  UNROLLED_FOR (int row = 0; row < BLOCK_ROWS; ++row)
    load_column(words + 2 * row, spectrum + spectrum_index(bin, row, tile, tiles), bin % COLUMNS);
}

FUNCTION void join_bin(SHARED POINT* points, const POINT* words, GLOBAL const POINT* roots, uint bin) {
  VALUE v[2][8];
  UNROLLED_FOR (int word = 0; word < 2 * BLOCK_ROWS; ++word)
    v[word % 2][word / 2] = as_value(words[word], REDUCED);
  UNROLLED_FOR (int side = 0; side < 2; ++side)
    join_block(v[side], EDGE_LEVELS, roots + own_block(bin), BLOCKS, true);
  // A block without a mirror of its own is written twice, which is quicker than a branch.
  const uint mirror = octave_of(bin) == 0 ? bin_position(bin) : mirror_position(bin, ROOTS_ARE_REAL);
  UNROLLED_FOR (int row = 0; row < BLOCK_ROWS; ++row) {
    const VALUE even = reduced(v[0][row]), odd = times_i(reduced(v[1][row]));
    points[swizzled(mirror, row * COLUMNS)] = as_point(conjugate(subtract(even, odd)), REDUCED);
    points[swizzled(bin_position(bin), row * COLUMNS)] = as_point(add(even, odd), REDUCED);
  }
}
