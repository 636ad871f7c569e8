// Winograd's DFTs of ODD = 1, 3, 7 or 9 values, with the factors that src/transform/field/winograd.hpp lists.
// A scaled DFT's factors all carry 1 / ODD, and one more is that alone.
//
// Points j and -j give a sum and a difference. Three of each, in the order of a generator's powers, meet the
// roots in a cyclic correlation of three terms.
// Takes: ODD.

#define MOST_ODD 9
#define SCALE_FACTOR 10
// Where that power of the generator lies, 2 modulo 7 or 4 modulo 9, and where its negative does.
#define ODD_UNIT(power) ((power) == 0 ? 1 : ODD == 7 ? 2 * (power) : 3 * (power) + 1)
#define ODD_MIRROR(power) (GREATER(ODD, 7) - ODD_UNIT(power))

FUNCTION void three_point_dft(VALUE* zero, VALUE* one, VALUE* two, const FACTOR* factors, bool is_scaled) {
  const VALUE sum = add(*one, *two);
  const VALUE odd = reduced(sine_scaled(subtract(*one, *two), factors[1]));
  *zero = is_scaled ? reduced(scaled(add(*zero, sum), factors[SCALE_FACTOR])) : add(*zero, sum);
  const VALUE even = add(*zero, reduced(scaled(sum, factors[0])));
  *one = add(even, odd);
  *two = subtract(even, odd);
}

FUNCTION VALUE odd_product(VALUE value, FACTOR factor, bool is_sine) {
  return reduced(is_sine ? sine_scaled(value, factor) : scaled(value, factor));
}

// The cyclic correlation of three terms with roots less their mean, as u[0], u[1] and minus u[2].
FUNCTION void correlate_centred(VALUE* u, const FACTOR* factors, bool is_sine) {
  const VALUE a = subtract(u[0], u[2]);
  const VALUE b = subtract(u[1], u[2]);
  const VALUE common = odd_product(add(a, b), factors[1], is_sine);
  u[0] = add(common, odd_product(a, factors[2], is_sine));
  u[1] = add(common, odd_product(b, factors[3], is_sine));
  u[2] = add(u[0], u[1]);
}

FUNCTION void seven_or_nine_point_dft(VALUE* x, const FACTOR* factors, bool is_scaled) {
  VALUE sums[3], differences[3];
  ALWAYS_UNROLLED_FOR (int i = 0; i < 3; ++i) {
    sums[i] = add(x[ODD_UNIT(i)], x[ODD_MIRROR(i)]);
    differences[i] = subtract(x[ODD_UNIT(i)], x[ODD_MIRROR(i)]);
  }
  const VALUE total = add(add(sums[0], sums[1]), sums[2]);
  const VALUE imbalance = add(add(differences[0], differences[1]), differences[2]);
  VALUE for_ahead = x[3], for_behind = x[6];
  if (ODD == 9) {
    // The multiples of three are a DFT of their own, among both the points and the frequencies.
    const VALUE whole = add(add(x[0], add(x[3], x[6])), total);
    three_point_dft(x, &for_ahead, &for_behind, factors, is_scaled);
    x[0] = is_scaled ? reduced(scaled(whole, factors[SCALE_FACTOR])) : whole;
    const VALUE even = add(x[0], odd_product(total, factors[0], false));
    const VALUE odd = odd_product(imbalance, factors[1], true);
    x[3] = add(even, odd);
    x[6] = subtract(even, odd);
  } else {
    x[0] = is_scaled ? reduced(scaled(add(x[0], total), factors[SCALE_FACTOR])) : reduced(add(x[0], total));
    const VALUE even = add(x[0], odd_product(total, factors[2], false));
    const VALUE odd = odd_product(imbalance, factors[6], true);
    for_ahead = add(even, odd);
    for_behind = subtract(even, odd);
  }
  correlate_centred(sums, factors + 2, false);
  correlate_centred(differences, factors + 6, true);
  ALWAYS_UNROLLED_FOR (int i = 0; i < 3; ++i) {
    const VALUE ahead = add(sums[i], differences[i]), behind = subtract(sums[i], differences[i]);
    x[ODD_UNIT(i)] = i < 2 ? add(for_ahead, ahead) : subtract(for_ahead, ahead);
    x[ODD_MIRROR(i)] = i < 2 ? add(for_behind, behind) : subtract(for_behind, behind);
  }
}

LONG_FUNCTION void odd_point_dft(VALUE* x, const FACTOR* factors, bool is_scaled) {
  ALWAYS_UNROLLED_FOR (int k = 0; k < ODD; ++k) x[k] = reduced(x[k]);
  if (ODD == 3) three_point_dft(x, x + 1, x + 2, factors, is_scaled);
  if (ODD >= 7) seven_or_nine_point_dft(x, factors, is_scaled);
}
