// The wide field of a Mersenne transform: pairs x + y i modulo 2^61 - 1, reduced only where 64 bits would
// overflow.
//
// A value carries its own bounds, in sixteenths of the modulus: z below zero and w above. Once loops are
// unrolled they are constants, so the compiler decides every reduction. A stored point is tidy (up to 17) or
// loose (up to 128).

#include "arith/modular.cl"

typedef ulong WidePart;
typedef PAIR_OF(ulong) Wide;
typedef QUAD_OF(ulong) WideValue;

#define TIDY 17
#define LOOSE 128
#define WIDE_ROOTS_ARE_REAL 1

FUNCTION WideValue bounded(ulong x, ulong y, ulong under, ulong over) {
  WideValue value;
  value.x = x;
  value.y = y;
  value.z = under;
  value.w = over;
  return value;
}

FUNCTION bool can_lift(ulong under, ulong over) { return CEIL_DIV(under, 16) * 16 + over <= LOOSE; }

FUNCTION WideValue lifted(WideValue a) {
  const ulong moduli = CEIL_DIV(a.z, 16);
  return bounded(a.x + moduli * M61, a.y + moduli * M61, 0, a.w + moduli * 16);
}

FUNCTION WideValue tidied(WideValue a) {
  a = lifted(a);
  return a.w <= TIDY ? bounded(a.x, a.y, 0, TIDY) : bounded(folded(a.x), folded(a.y), 0, TIDY);
}

FUNCTION WideValue opened(Wide point, bool is_tidy) {
  return bounded(point.x, point.y, 0, is_tidy ? TIDY : LOOSE);
}

FUNCTION Wide make_wide(ulong x, ulong y) {
  Wide point;
  point.x = x;
  point.y = y;
  return point;
}

FUNCTION Wide closed(WideValue a, bool is_tidy) {
  a = is_tidy ? tidied(a) : lifted(a);
  return make_wide(a.x, a.y);
}

FUNCTION bool sum_fits(WideValue a, WideValue b, bool subtracts) {
  return can_lift(a.z + (subtracts ? b.w : b.z), a.w + (subtracts ? b.z : b.w));
}

// Reduces the wider operand if it must, and then the other.
FUNCTION WideValue sum_with_sign(WideValue a, WideValue b, bool subtracts) {
  if (!sum_fits(a, b, subtracts) && a.z + a.w >= b.z + b.w) a = tidied(a);
  if (!sum_fits(a, b, subtracts)) b = tidied(b);
  if (!sum_fits(a, b, subtracts)) a = tidied(a);
  return subtracts ? bounded(a.x - b.x, a.y - b.y, a.z + b.w, a.w + b.z)
                   : bounded(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

FUNCTION WideValue add(WideValue a, WideValue b) { return sum_with_sign(a, b, false); }
FUNCTION WideValue subtract(WideValue a, WideValue b) { return sum_with_sign(a, b, true); }
FUNCTION WideValue swapped(WideValue a) { return bounded(a.y, a.x, a.z, a.w); }

FUNCTION WideValue conjugate(WideValue a) {
  if (!can_lift(GREATER(a.z, a.w), GREATER(a.z, a.w))) a = tidied(a);
  return bounded(a.x, 0 - a.y, GREATER(a.z, a.w), GREATER(a.z, a.w));
}

FUNCTION WideValue quarter_turn(WideValue a) { return swapped(conjugate(a)); }

FUNCTION ulong times_two_to_30(ulong part) {
  return (ulong)((uint)part & 0x7fffffff) * 0x40000000U + (part >> 31);
}

// Times the eighth root 2^30 (1 + i).
FUNCTION WideValue eighth_turn(WideValue a) {
  a = lifted(add(a, quarter_turn(a)));
  return bounded(times_two_to_30(a.x), times_two_to_30(a.y), 0, TIDY);
}

// A product splits one operand at bit 31 and the other, the factor, at bit 30. Then the high halves' product
// has the weight 2^61 = 1, and four terms fit 64 bits. Tables hold factors that are split already, a half to
// a word.
FUNCTION ulong as_factor(ulong tidy) { return (tidy >> 30 << 32) | (tidy & 0x3fffffff); }
FUNCTION ulong negated_factor(ulong factor) { return factor ^ 0x7fffffff3fffffffUL; }
FUNCTION uint low_half(ulong part, bool is_tidy) {
  return ((uint)part & 0x7fffffff) + (is_tidy ? 0 : (uint)(part >> 61));
}
FUNCTION uint high_half(ulong part, bool is_tidy) {
  return (uint)(part >> 31) & (is_tidy ? ~0U : 0x3fffffff);
}

#define PRODUCT 106

// a f + b g.
FUNCTION ulong dot(ulong a, ulong f, ulong b, ulong g, bool is_tidy) {
  const uint a0 = low_half(a, is_tidy), a1 = high_half(a, is_tidy), b0 = low_half(b, is_tidy),
             b1 = high_half(b, is_tidy);
  const uint f0 = f, f1 = f >> 32, g0 = g, g1 = g >> 32;
  const ulong middle =
      multiply_add(2 * b1, g0, multiply_add(b0, g1, multiply_add(2 * a1, f0, multiply_add(a0, f1, 0UL))));
  const ulong outer =
      multiply_add(b1, g1, multiply_add(b0, g0, multiply_add(a1, f1, multiply_add(a0, f0, 0UL))));
  return multiply_add((uint)middle, 0x40000000U, multiply_add((uint)(middle >> 32), 2U, outer));
}

FUNCTION ulong part_product(ulong a, ulong factor, bool is_tidy) {
  const uint a0 = low_half(a, is_tidy), a1 = high_half(a, is_tidy), f0 = factor, f1 = factor >> 32;
  const ulong middle = multiply_add(2 * a1, f0, multiply_add(a0, f1, 0UL));
  const ulong outer = multiply_add(a1, f1, multiply_add(a0, f0, 0UL));
  return multiply_add((uint)middle, 0x40000000U, multiply_add((uint)(middle >> 32), 2U, outer));
}

FUNCTION WideValue twisted(WideValue a, Wide root, bool is_inverse) {
  a = lifted(a);
  const ulong sine = is_inverse ? negated_factor(root.y) : root.y;
  return bounded(dot(a.x, root.x, a.y, negated_factor(sine), a.w <= TIDY),
                 dot(a.x, sine, a.y, root.x, a.w <= TIDY), 0, PRODUCT);
}

FUNCTION Wide root_power(GLOBAL const Wide* roots, int step, int power) { return roots[power * step]; }

FUNCTION WideValue scaled_apart(WideValue a, ulong for_x, ulong for_y) {
  a = lifted(a);
  return bounded(part_product(a.x, for_x, a.w <= TIDY), part_product(a.y, for_y, a.w <= TIDY), 0, PRODUCT);
}

FUNCTION WideValue scaled(WideValue a, ulong factor) { return scaled_apart(a, factor, factor); }
FUNCTION WideValue sine_scaled(WideValue a, ulong factor) { return scaled(a, factor); }

FUNCTION WideValue squared(WideValue a) {
  a = tidied(a);
  return scaled_apart(bounded(a.x - a.y, 2 * a.x, TIDY, 2 * TIDY), as_factor(folded(a.x + a.y)),
                      as_factor(a.y));
}

FUNCTION WideValue product(WideValue a, WideValue b) {
  b = tidied(b);
  return add(scaled(a, as_factor(b.x)), quarter_turn(scaled(a, as_factor(b.y))));
}

// A weight is a power of two, and so a rotation. The part is tidy, and stays so.
FUNCTION ulong weighted(ulong part, ulong row_weight, ulong column_weight) {
  const uint bits = below((uint)row_weight + (uint)column_weight, 61);
  return (part << bits & M61) + (part >> (61 - bits));
}

FUNCTION ulong as_wide_part(long digit) { return digit + M61; }

// (part - residue) / (2^31 - 1), since that divisor's inverse is 2^31 + 1.
FUNCTION ulong excess_over(ulong part, uint residue) {
  const ulong difference = part + (M61 - residue);
  return multiply_add((uint)difference & 0x3fffffff, 0x80000000U, (difference >> 30) + difference);
}

// For values of either sign, up to 8 short of half the modulus.
FUNCTION long nearest_integer(ulong part) { return folded(part + (1UL << 60)) - (1UL << 60); }

FUNCTION float round_off(ulong part) { return 0; }
