// The odd stage of a tile of columns, and the tile's way to and from the spectrum, for one field.
// Takes: ODD.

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

// The real-FFT split: a bin z and its mirror m hold the spectra of the even and odd words as z + conj(m) and
// (z - conj(m)) / i.
FUNCTION void real_fft_split(SHARED const POINT* tile, GLOBAL POINT* even_word, uint bin) {
  const VALUE z = reduced(as_value(tile[swizzled(bin_position(bin))], LAZY));
  const VALUE mirror = conjugate(as_value(tile[swizzled(mirror_position(bin, ROOTS_ARE_REAL))], LAZY));
  even_word[0] = as_point(add(z, mirror), LAZY);
  even_word[COLUMNS] = as_point(times_i(subtract(mirror, z)), LAZY);
}

FUNCTION void real_fft_join(SHARED POINT* tile, POINT even_word, POINT odd_word, uint bin) {
  const VALUE even = as_value(even_word, REDUCED), odd = times_i(as_value(odd_word, REDUCED));
  tile[swizzled(bin_position(bin))] = as_point(add(even, odd), REDUCED);
  if (octave_of(bin) != 0)
    tile[swizzled(mirror_position(bin, ROOTS_ARE_REAL))] = as_point(conjugate(subtract(even, odd)), REDUCED);
}
