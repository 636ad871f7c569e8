// Takes a row of a line through the rest of the transform, and then either holds it, or multiplies it by the
// held one and starts back. The transform stops at leaves: point p is a polynomial of WIDTH terms modulo
// x^WIDTH - T[p / 2], or + for odd p. A held row is scaled, and has the same term of all its leaves together.
// Takes: IS_LAZY, LEVELS, WIDTH.

#include "exact/parts/ntt_tile.cl"

#define POINTS (1 << LEVELS)

// Longer leaves stay in memory, where unrolling them would only take the compiler long.
#define TERMS_AT_ONCE (WIDTH <= 16 ? WIDTH : 2)

// So many products add less than the bound to the high word of a sum.
#define PRODUCTS_AT_ONCE (IS_LAZY ? 8 : 2)

// The sum of a[-i] b[i] over 2^32, below the bound.
FUNCTION uint leaf_sum(const uint* a, const uint* b, Field field, uint bound) {
  ulong sum = 0;
  UNROLLED_FOR (int i = 0; i < WIDTH; ++i) {
    if (i > PRODUCTS_AT_ONCE && i % PRODUCTS_AT_ONCE == 0)
      sum = (ulong)reduced_once((uint)(sum >> 32), bound) << 32 | (uint)sum;
    sum = multiply_add(a[-i], b[i], sum);
  }
  const uint high = WIDTH > PRODUCTS_AT_ONCE ? reduced_once((uint)(sum >> 32), bound) : sum >> 32;
  return minus(high, mul_hi((uint)sum * field.inverse, field.modulus), field);
}

FUNCTION void multiply_leaf(SHARED uint* leaf, GLOBAL const uint* held, Factor wrap, Field field,
                            uint bound) {
  // `a` holds the terms that wrap, and then the plain ones.
  uint a[2 * WIDTH], b[WIDTH];
  UNROLLED_FOR (int i = 0; i < WIDTH; ++i) b[i] = held[i * POINTS];
  UNROLLED_FOR (int i = 0; i < WIDTH; ++i) {
    const uint term = leaf[i];
    a[i] = canonical(shoup_product(term, wrap, field.modulus), field);
    a[WIDTH + i] = canonical(IS_LAZY ? reduced_once(term, bound) : term, field);
  }
  PRIVATE_FOR (int first = 0; first < WIDTH; first += TERMS_AT_ONCE) {
    UNROLLED_FOR (int i = 0; i < TERMS_AT_ONCE; ++i)
      leaf[first + i] = leaf_sum(a + WIDTH + first + i, b, field, bound);
  }
}

FUNCTION void hold_leaf(SHARED const uint* leaf, GLOBAL uint* held, Factor scale, Field field) {
  UNROLLED_FOR (int i = 0; i < WIDTH; ++i)
    held[i * POINTS] = canonical(shoup_product(leaf[i], scale, field.modulus), field);
}

FUNCTION Factor wrap_of(Tile tile, uint point) {
  const Factor root = tile.roots[(tile.block << (LEVELS - 1)) + point / 2];
  const Factor negated = {tile.prime - root.value, ~root.quotient};
  return point % 2 == 0 ? root : negated;
}

KERNEL faltung_exact_ntt_rows(GLOBAL uint* lines, Pass pass, GLOBAL const Factor* FIXED tables,
                              GLOBAL const Prime* FIXED primes, GLOBAL uint* held_lines, uint is_holding) {
  DECLARE_SHARED(uint, shared);
  admit_next_kernel();
  Tile tile = own_tile(pass, tables, primes);
  uint values[VALUES];
  await_earlier_kernel();
  load_values(values, lines + start_of_line(pass, tile), tile, WIDTH, 0);
  forward_stages(values, shared, tile);
  share_values(values, shared, tile, STAGES - 1);
  const Prime prime = primes[tile.channel];
  GLOBAL uint* const held = held_lines + start_of_line(pass, tile) + tile.place;
  synchronize_group_globally();
  PRIVATE_FOR (uint first = 0; first < POINTS; first += THREADS) {
    const uint point = first + thread_index();
    if (point >= POINTS) continue;
    if (is_holding)
      hold_leaf(shared + slot_of(point), held + point, prime.scale, prime.modulus.field);
    else
      multiply_leaf(shared + slot_of(point), held + point, wrap_of(tile, point), prime.modulus.field,
                    prime.bound);
  }
  MAY_LEAVE_IF(is_holding);
  tile = own_tile(pass, tables, primes);
  synchronize_group();
  take_values(values, shared, tile, STAGES - 1);
  inverse_stages(values, shared, tile, pass);
  if (!is_holding) store_values(values, lines + start_of_line(pass, tile), tile, WIDTH, 0);
}
