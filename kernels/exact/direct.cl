// Exact sums as they are written. A group takes THREADS x ITEMS sums of one row, and passes each row of the
// source that reaches them through shared memory, with up to THREADS taps at a time. Terms are TERM_TYPE and
// sums are long, or if WIDE, terms are magnitudes with their signs apart and sums are WideSum.
// Takes: ITEMS, WIDE, TERM_TYPE.

#include "exact/parts/any_integer.cl"
#include "exact/parts/wide_sum.cl"

#define TILE (THREADS * ITEMS)
#define TAPS_AT (TILE + THREADS)
#define SIGNS_AT (TAPS_AT + THREADS)

typedef struct {
  int z, y, x;
  int bytes, is_signed;
} Layout;

typedef struct {
  Layout source, taps;
  int start_z, start_y, start_x;
  int output_y, output_x;
  int wraps, negates;
} Geometry;

FUNCTION void keep_term(SHARED TERM_TYPE* place, AnyInteger term, bool is_negated, ulong modulus) {
  if (modulus != 0) {
    if (term.magnitude >= modulus) term.magnitude %= modulus;
    if (term.is_negative && term.magnitude != 0) term.magnitude = modulus - term.magnitude;
    term.is_negative = false;
  }
  const ulong sign = term.is_negative != is_negated ? ~0UL : 0UL;
  *place = (TERM_TYPE)(WIDE ? term.magnitude : (term.magnitude ^ sign) - sign);
  if (WIDE) place[SIGNS_AT] = (TERM_TYPE)sign;
}

// The taps of one axis that join the sums from `place` on to terms of the source: from x up to y.
typedef PAIR_OF(int) Interval;

FUNCTION Interval taps_reaching(int place, int count, int terms, int taps, int wraps) {
  Interval interval;
  interval.x = GREATER(0, place - terms + 1);
  interval.y = wraps ? taps : LESSER(taps, place + count);
  return interval;
}

KERNEL faltung_exact_direct(GLOBAL const uchar* RESTRICT source, Index source_offset,
                            GLOBAL const uchar* RESTRICT taps, Index taps_offset, GLOBAL ulong* RESTRICT out,
                            Index out_offset, Geometry geometry, Divisor divisor, GLOBAL uint* alarm) {
  DECLARE_SHARED(TERM_TYPE, terms);
  const Layout from = geometry.source, by = geometry.taps;
  const int thread = thread_index();
  const int tiles = CEIL_DIV(geometry.output_x, TILE);
  const int row = group_index() / tiles;
  const int left = group_index() % tiles * TILE;
  const int width = LESSER(TILE, geometry.output_x - left);
  const int z = geometry.start_z + row / geometry.output_y, y = geometry.start_y + row % geometry.output_y;
  const int x = geometry.start_x + left;
  const Interval along_z = taps_reaching(z, 1, from.z, by.z, geometry.wraps);
  const Interval along_y = taps_reaching(y, 1, from.y, by.y, geometry.wraps);
  const Interval along_x = taps_reaching(x, width, from.x, by.x, geometry.wraps);

  WideSum sums[ITEMS];
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) sums[i].low = sums[i].middle = sums[i].high = 0;
  for (int tap_z = along_z.x, tap_y = along_y.x, tap_x = along_x.x; tap_z < along_z.y;) {
    const int count = LESSER(THREADS, along_x.y - tap_x);
    const bool turns_z = z < tap_z, turns_y = y < tap_y;
    const int line =
        ((z - tap_z + (turns_z ? from.z : 0)) * from.y + y - tap_y + (turns_y ? from.y : 0)) * from.x;
    for (int i = thread; i < TILE + count - 1; i += THREADS) {
      const int place = x - (tap_x + count - 1) + i;
      const int column = place < 0 && geometry.wraps ? place + from.x : place;
      AnyInteger term = {0, false};
      if (column >= 0 && column < from.x)
        term = load_integer(source + source_offset, line + column, from.bytes, from.is_signed);
      keep_term(terms + i, term, geometry.negates && (turns_z != turns_y) != (place < 0), divisor.modulus);
    }
    if (thread < count) {
      const int tap = (tap_z * by.y + tap_y) * by.x + tap_x + count - 1 - thread;
      keep_term(terms + TAPS_AT + thread, load_integer(taps + taps_offset, tap, by.bytes, by.is_signed),
                false, divisor.modulus);
    }
    synchronize_group();
    for (int j = 0; j < count; ++j) {
      const TERM_TYPE tap = terms[TAPS_AT + j];
      UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
        const int place = thread + i * THREADS + j;
        if (WIDE) {
          sums[i] = with_product(sums[i], terms[place], tap,
                                 terms[SIGNS_AT + place] ^ terms[SIGNS_AT + TAPS_AT + j]);
        } else {
          sums[i].low += (long)terms[place] * tap;
        }
      }
    }
    synchronize_group();
    tap_x += THREADS;
    if (tap_x >= along_x.y) tap_x = along_x.x, ++tap_y;
    if (tap_y >= along_y.y) tap_y = along_y.x, ++tap_z;
  }

  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const int column = thread + i * THREADS;
    if (column >= width) continue;
    WideSum sum = sums[i];
    if (!WIDE) sum.middle = sum.high = (long)sum.low >> 63;
    if (divisor.modulus == 0 && !fits_long(sum)) atomic_max(alarm, 1U);
    out[out_offset + (Index)row * geometry.output_x + left + column] =
        divisor.modulus == 0 ? sum.low : residue_of(sum, divisor);
  }
}
