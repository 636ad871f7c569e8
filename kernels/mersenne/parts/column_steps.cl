// The odd stage of a tile of columns, and the tile's way to and from the spectrum, for one field.

#include "mersenne/parts/tile_stage.cl"
#include "thread/odd_dft.cl"

// A point's second word has the next remainder modulo ODD, so it goes to the next input.
FUNCTION void run_odd_stage(SHARED POINT* tile, int position, const FACTOR* factors, bool is_inverse) {
  POINT points[9];
  VALUE v[9];
  UNROLLED_FOR (int k = 0; k < ODD; ++k) points[k] = tile[banked(position + k * PLANE)];
  UNROLLED_FOR (int k = 0; k < ODD; ++k) {
    POINT point = points[is_inverse ? (ODD - k) % ODD : k];
    if (!is_inverse) point.y = points[(k + ODD - 1) % ODD].y;
    v[k] = opened(point, true);
  }
  odd_point_dft(v, factors, is_inverse);
  UNROLLED_FOR (int k = 0; k < ODD; ++k) points[k] = closed(v[k], true);
  UNROLLED_FOR (int k = 0; k < ODD; ++k) {
    POINT point = points[k];
    if (is_inverse) point.y = points[(k + 1) % ODD].y;
    tile[banked(position + k * PLANE)] = point;
  }
}

// A row z and its mirror hold the spectra of the even and odd words as z + conj(mirror) and (z -
// conj(mirror)) / i.
FUNCTION void untangle(SHARED const POINT* tile, GLOBAL POINT* even_word, uint kept) {
  const VALUE own = tidied(opened(tile[banked(own_position(kept))], false));
  const VALUE mirror = conjugate(opened(tile[banked(mirror_position(kept, ROOTS_ARE_REAL))], false));
  even_word[0] = closed(add(own, mirror), false);
  even_word[COLUMNS] = closed(quarter_turn(subtract(mirror, own)), false);
}

FUNCTION void tangle(SHARED POINT* tile, POINT even_word, POINT odd_word, uint kept) {
  const VALUE even = opened(even_word, true), odd = quarter_turn(opened(odd_word, true));
  tile[banked(own_position(kept))] = closed(add(even, odd), true);
  if (octave_of(kept) != 0)
    tile[banked(mirror_position(kept, ROOTS_ARE_REAL))] = closed(conjugate(subtract(even, odd)), true);
}
