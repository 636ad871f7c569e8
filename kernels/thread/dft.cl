// The forward DFT of RADIX values in one thread, included once for each STAGE.
//
// The radix is a power of two times an odd number of up to 13. Those are coprime, so with the prime-factor
// algorithm's order of indices no twiddles stand between the two parts.

#include "thread/odd_radix.cl"

FUNCTION void OF_STAGE(even_dft_)(Element* values) {
  UNROLLED_FOR (int bit = EVEN_BITS - 1; bit >= 0; --bit) {
    UNROLLED_FOR (int pair = 0; pair < EVEN_PART / 2; ++pair) {
      Element* const a = values + pair + (pair >> bit << bit);
      constant_butterfly(a, a + (1 << bit), pair >> bit);
    }
  }
}

FUNCTION void OF_STAGE(dft_)(Element* values) {
  Element grid[RADIX];
  UNROLLED_FOR (int row = 0; row < ODD_PART; ++row) {
    UNROLLED_FOR (int i = 0; i < EVEN_PART; ++i)
      grid[row * EVEN_PART + i] = values[(i * ODD_PART + row * EVEN_PART) % RADIX];
    OF_STAGE(even_dft_)(grid + row * EVEN_PART);
  }
  UNROLLED_FOR (int column = 0; column < EVEN_PART; ++column) {
    Element points[ODD_PART];
    UNROLLED_FOR (int i = 0; i < ODD_PART; ++i)
      points[i] = grid[i * EVEN_PART + reverse_bits(column, EVEN_BITS)];
    OF_STAGE(odd_dft_)(points);
    UNROLLED_FOR (int i = 0; i < ODD_PART; ++i)
      values[column + i * EVEN_PART] = points[(column + i * EVEN_PART) % ODD_PART];
  }
}
