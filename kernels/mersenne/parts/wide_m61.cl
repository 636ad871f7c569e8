// The wide field of a Mersenne transform: pairs x + y i modulo 2^61 - 1, lazily reduced, that is, only where
// 64 bits would overflow. arith/galois.cl reduces after every step, which costs more instructions.
//
// A value carries its own bounds, in sixteenths of the modulus: z below zero and w above. Once loops are
// unrolled they are constants, so the compiler decides every reduction.

#include "mersenne/parts/narrow_m31.cl"

typedef ulong WidePart;
typedef PAIR_OF(ulong) Wide;
typedef QUAD_OF(ulong) WideValue;

#define UNIT 16                   // The modulus.
#define REDUCED_BOUND (UNIT + 1)  // One fold leaves up to 7 more than the modulus.
#define LAZY_BOUND (8 * UNIT)     // All of 64 bits.
#define WIDE_ROOTS_ARE_REAL 1

FUNCTION WideValue bounded(ulong x, ulong y, ulong under, ulong over) {
  WideValue value;
  value.x = x;
  value.y = y;
  value.z = under;
  value.w = over;
  return value;
}

FUNCTION bool fits_64_bits(ulong under, ulong over) {
  return CEIL_DIV(under, UNIT) * UNIT + over <= LAZY_BOUND;
}

FUNCTION WideValue nonnegative(WideValue a) {
  const ulong moduli = CEIL_DIV(a.z, UNIT);
  return bounded(a.x + moduli * M61, a.y + moduli * M61, 0, a.w + moduli * UNIT);
}

FUNCTION WideValue reduced(WideValue a) {
  a = nonnegative(a);
  return a.w <= REDUCED_BOUND ? bounded(a.x, a.y, 0, REDUCED_BOUND)
                              : bounded(folded(a.x), folded(a.y), 0, REDUCED_BOUND);
}

FUNCTION WideValue as_value(Wide point, bool is_reduced) {
  return bounded(point.x, point.y, 0, is_reduced ? REDUCED_BOUND : LAZY_BOUND);
}

FUNCTION Wide make_wide(ulong x, ulong y) {
  Wide point;
  point.x = x;
  point.y = y;
  return point;
}

FUNCTION Wide as_point(WideValue a, bool is_reduced) {
  a = is_reduced ? reduced(a) : nonnegative(a);
  return make_wide(a.x, a.y);
}

FUNCTION bool sum_fits(WideValue a, WideValue b, bool subtracts) {
  return fits_64_bits(a.z + (subtracts ? b.w : b.z), a.w + (subtracts ? b.z : b.w));
}

// Reduces the wider operand if it must, and then the other.
FUNCTION WideValue sum_with_sign(WideValue a, WideValue b, bool subtracts) {
  if (!sum_fits(a, b, subtracts) && a.z + a.w >= b.z + b.w) a = reduced(a);
  if (!sum_fits(a, b, subtracts)) b = reduced(b);
  if (!sum_fits(a, b, subtracts)) a = reduced(a);
  return subtracts ? bounded(a.x - b.x, a.y - b.y, a.z + b.w, a.w + b.z)
                   : bounded(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

FUNCTION WideValue add(WideValue a, WideValue b) { return sum_with_sign(a, b, false); }
FUNCTION WideValue subtract(WideValue a, WideValue b) { return sum_with_sign(a, b, true); }
FUNCTION WideValue swapped(WideValue a) { return bounded(a.y, a.x, a.z, a.w); }

FUNCTION WideValue conjugate(WideValue a) {
  if (!fits_64_bits(GREATER(a.z, a.w), GREATER(a.z, a.w))) a = reduced(a);
  return bounded(a.x, 0 - a.y, GREATER(a.z, a.w), GREATER(a.z, a.w));
}

FUNCTION WideValue times_i(WideValue a) { return swapped(conjugate(a)); }

#define LOW_30_BITS 0x3fffffffU

FUNCTION ulong times_two_to_30(ulong part) { return (ulong)((uint)part & M31) * (1U << 30) + (part >> 31); }

// Times the eighth root 2^30 (1 + i).
FUNCTION WideValue times_eighth_root(WideValue a) {
  a = nonnegative(add(a, times_i(a)));
  return bounded(times_two_to_30(a.x), times_two_to_30(a.y), 0, REDUCED_BOUND);
}

// A product splits one operand at bit 31 and the other, the factor, at bit 30. Then the high halves' product
// has the weight 2^61 = 1, and four terms fit 64 bits. Tables hold factors that are split already, a half to
// a word.
FUNCTION ulong as_factor(ulong part) { return (part >> 30 << 32) | (part & LOW_30_BITS); }
FUNCTION ulong negated_factor(ulong factor) { return factor ^ ((ulong)M31 << 32 | LOW_30_BITS); }
FUNCTION uint low_half(ulong part, bool is_reduced) {
  return ((uint)part & M31) + (is_reduced ? 0 : (uint)(part >> 61));
}
FUNCTION uint high_half(ulong part, bool is_reduced) {
  return is_reduced ? (uint)(part >> 31) : opaque((uint)(part >> 31) & LOW_30_BITS);
}

// Each of the four outer terms is at most (17 / 16)^2 moduli, and the middle ones add at most two.
#define PRODUCT_BOUND 106

// a f + b g. The middle terms have the weight 2^30, and so their high word has 2^62 = 2.
FUNCTION ulong dot(ulong a, ulong f, ulong b, ulong g, bool is_reduced) {
  const uint a0 = low_half(a, is_reduced), a1 = high_half(a, is_reduced), b0 = low_half(b, is_reduced),
             b1 = high_half(b, is_reduced);
  const uint f0 = f, f1 = f >> 32, g0 = g, g1 = g >> 32;
  const ulong middle =
      multiply_add(2 * b1, g0, multiply_add(b0, g1, multiply_add(2 * a1, f0, multiply_add(a0, f1, 0UL))));
  const ulong outer =
      multiply_add(b1, g1, multiply_add(b0, g0, multiply_add(a1, f1, multiply_add(a0, f0, 0UL))));
  return multiply_add((uint)middle, 1U << 30, multiply_add((uint)(middle >> 32), 2U, outer));
}

FUNCTION ulong part_product(ulong a, ulong factor, bool is_reduced) {
  const uint a0 = low_half(a, is_reduced), a1 = high_half(a, is_reduced), f0 = factor, f1 = factor >> 32;
  const ulong middle = multiply_add(2 * a1, f0, multiply_add(a0, f1, 0UL));
  const ulong outer = multiply_add(a1, f1, multiply_add(a0, f0, 0UL));
  return multiply_add((uint)middle, 1U << 30, multiply_add((uint)(middle >> 32), 2U, outer));
}

FUNCTION WideValue twiddled(WideValue a, Wide root, bool is_inverse) {
  a = nonnegative(a);
  const ulong sine = is_inverse ? negated_factor(root.y) : root.y;
  return bounded(dot(a.x, root.x, a.y, negated_factor(sine), a.w <= REDUCED_BOUND),
                 dot(a.x, sine, a.y, root.x, a.w <= REDUCED_BOUND), 0, PRODUCT_BOUND);
}

FUNCTION Wide root_power(GLOBAL const Wide* roots, int step, int power) { return roots[power * step]; }

FUNCTION WideValue scaled_apart(WideValue a, ulong for_x, ulong for_y) {
  a = nonnegative(a);
  return bounded(part_product(a.x, for_x, a.w <= REDUCED_BOUND),
                 part_product(a.y, for_y, a.w <= REDUCED_BOUND), 0, PRODUCT_BOUND);
}

FUNCTION WideValue scaled(WideValue a, ulong factor) { return scaled_apart(a, factor, factor); }
FUNCTION WideValue sine_scaled(WideValue a, ulong factor) { return scaled(a, factor); }

FUNCTION WideValue squared(WideValue a) {
  a = reduced(a);
  return scaled_apart(bounded(a.x - a.y, 2 * a.x, REDUCED_BOUND, 2 * REDUCED_BOUND),
                      as_factor(folded(a.x + a.y)), as_factor(a.y));
}

FUNCTION WideValue product(WideValue a, WideValue b) {
  b = reduced(b);
  return add(scaled(a, as_factor(b.x)), times_i(scaled(a, as_factor(b.y))));
}

// A weight is a power of two, and so a rotation. The part is reduced, and stays so.
typedef uint WideWeight;

FUNCTION uint joined_weights(uint row, uint column, uint is_doubled) {
  return reduced_once(row + column + is_doubled, 61);
}
FUNCTION ulong weighted(ulong part, uint weight) { return rotated(part, (int)weight); }
FUNCTION ulong unweighted(ulong part, uint weight) { return rotated(part, 61 - (int)weight); }

FUNCTION ulong as_wide_part(long digit) { return digit + M61; }

// (part - residue) / (2^31 - 1), since that divisor's inverse is 2^31 + 1.
FUNCTION ulong crt_quotient(ulong part, uint residue) {
  const ulong difference = part + (M61 - residue);
  return multiply_add((uint)difference & LOW_30_BITS, 1U << 31, (difference >> 30) + difference);
}

// For values of either sign, up to 8 short of half the modulus.
FUNCTION long nearest_integer(ulong part) {
  const uint high = part >> 32, moduli = (high + (1U << 28)) >> 29;
  return ((ulong)opaque(high - (moduli << 29)) << 32 | (uint)part) + moduli;
}

FUNCTION float round_off(ulong part) { return 0; }
