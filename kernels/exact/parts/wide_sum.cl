// Sums of products of 64-bit magnitudes with signs, in 192 bits of two's complement.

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

// Two words modulo the multiple, which is greater than the high one, after Moller and Granlund.
FUNCTION ulong remainder_of(ulong high, ulong low, Divisor divisor) {
  const ulong fraction = high * divisor.reciprocal + low;
  const ulong quotient = mul_hi(high, divisor.reciprocal) + high + (fraction < low) + 1;
  ulong rest = low - quotient * divisor.multiple;
  if (rest > fraction) rest += divisor.multiple;
  return rest >= divisor.multiple ? rest - divisor.multiple : rest;
}

// A negative sum is -1 less its complement.
FUNCTION ulong residue_of(WideSum sum, Divisor divisor) {
  const ulong sign = (long)sum.high >> 63;
  const ulong upper = remainder_of(sum.high ^ sign, sum.middle ^ sign, divisor);
  const ulong rest = remainder_of(upper, sum.low ^ sign, divisor) % divisor.modulus;
  return sign != 0 ? divisor.modulus - 1 - rest : rest;
}
