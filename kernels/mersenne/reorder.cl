// Turns a stored residue into signed digits in their natural order, or back.

#include "mersenne/parts/words.cl"

typedef struct {
  uint odd, height_bits, row_bits, column_bits;
} Split;

// src/ops/mersenne/square/gpu/split.cpp mirrors this.
FUNCTION uint stored_point(uint point, Split split) {
  const uint across = point % (1U << (split.row_bits - 1)),
             row = (point >> (split.row_bits - 1)) % (1U << split.height_bits);
  const uint plane = (across >> split.column_bits) * split.odd + 2 * point % split.odd;
  return ((plane << split.height_bits | row) << split.column_bits) + across % (1U << split.column_bits);
}

FUNCTION bool is_word_long(uint word, Words words) {
  return is_long((ulong)word * (words.count - words.long_count) % words.count, words);
}

KERNEL faltung_mersenne_reorder(GLOBAL long* state, GLOBAL PAIR_OF(long) * digits, Split split, Words words,
                                int is_outward) {
  const uint point = group_index() * THREADS + thread_index(), points = words.count / 2;
  const bool is_even_long = is_word_long(2 * point, words), is_odd_long = is_word_long(2 * point + 1, words);
  if (is_outward) {
    PAIR_OF(long) pair = load_words(state, points, stored_point(point, split));
    pair.x += state[stored_point((point + points - 1) % points, split)] - half_range(is_even_long, words);
    pair.y -= half_range(is_odd_long, words);
    digits[point] = pair;
  } else {
    const PAIR_OF(long) pair =
        with_carry(digits[point], half_range(is_even_long, words), is_even_long, words);
    const long odd = pair.y + half_range(is_odd_long, words);
    store_words(state, points, stored_point(point, split), pair.x, low_bits(odd, is_odd_long, words),
                high_bits(odd, is_odd_long, words));
  }
}
