// Sums of products of 64-bit magnitudes with signs, in 192 bits of two's complement.

#include "arith/modular.cl"

typedef struct {
  ulong low, middle, high;
} WideSum;

// `sign` is all ones to subtract, and else zero.
FUNCTION WideSum with_product(WideSum sum, ulong a, ulong b, ulong sign) {
  const ulong low = a * b;
  // Subtracting is adding between two complements. The high half of a product has room for a carry.
  const ulong low_sum = (sum.low ^ sign) + low;
  const ulong high = mul_hi(a, b) + (low_sum < low);
  const ulong middle_sum = (sum.middle ^ sign) + high;
  const WideSum result = {low_sum ^ sign, middle_sum ^ sign,
                          ((sum.high ^ sign) + (middle_sum < high)) ^ sign};
  return result;
}

FUNCTION bool fits_long(WideSum sum) {
  const ulong sign = (long)sum.low >> 63;
  return sum.middle == sign && sum.high == sign;
}

typedef struct {
  ulong modulus;     // Zero for none.
  ulong multiple;    // Of the modulus, with its top bit set.
  ulong reciprocal;  // (2^128 - 1) / multiple - 2^64.
} Divisor;

// A negative sum is -1 less its complement.
FUNCTION ulong residue_of(WideSum sum, Divisor divisor) {
  const ulong sign = (long)sum.high >> 63;
  const ulong upper = remainder_of(sum.high ^ sign, sum.middle ^ sign, divisor.multiple, divisor.reciprocal);
  const ulong rest =
      remainder_of(upper, sum.low ^ sign, divisor.multiple, divisor.reciprocal) % divisor.modulus;
  return sign != 0 ? divisor.modulus - 1 - rest : rest;
}
