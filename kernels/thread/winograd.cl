// Winograd's DFTs of ODD = 1, 3, 7 or 9 residues, in 0, 2, 8 or 10 products. src/transform/field/winograd.hpp
// lists the factors.
//
// Points j and -j give a sum and a difference. Three of each, in the order of a generator's powers, meet the
// roots in a cyclic correlation of three terms.

FUNCTION void dft_of_three(Part* zero, Part* one, Part* two, const Part* factors, Field field) {
  const Part sum = plus(*one, *two, field);
  const Part odd = times(minus(*one, *two, field), factors[1], field);
  *zero = plus(*zero, sum, field);
  const Part even = plus(*zero, times(sum, factors[0], field), field);
  *one = plus(even, odd, field);
  *two = minus(even, odd, field);
}

// Replaces u[k] with the sum of u[j] h[j + k].
FUNCTION void correlate_three(Part* u, const Part* factors, Field field) {
  const Part total = plus(plus(u[0], u[1], field), u[2], field);
  const Part a = minus(u[0], u[2], field);
  const Part b = minus(u[1], u[2], field);
  const Part common = times(plus(a, b, field), factors[1], field);
  u[0] = plus(common, times(a, factors[2], field), field);
  u[1] = plus(common, times(b, factors[3], field), field);
  u[2] = minus((Part)0, plus(u[0], u[1], field), field);
  if (ODD == 9) return;
  const Part mean = times(total, factors[0], field);
  UNROLLED_FOR (int i = 0; i < 3; ++i) u[i] = plus(u[i], mean, field);
}

#define GENERATOR (ODD == 7 ? 2 : 4)
FUNCTION int unit_at(int power) {
  return (power == 0 ? 1 : power == 1 ? GENERATOR : GENERATOR * GENERATOR) % ODD;
}

FUNCTION void odd_dft(Part* x, const Part* factors, Field field) {
  if (ODD == 3) dft_of_three(x, x + 1 % ODD, x + 2 % ODD, factors, field);
  if (ODD < 7) return;
  Part sums[3], differences[3];
  Part ahead = 0, behind = 0;
  UNROLLED_FOR (int i = 0; i < 3; ++i) {
    const Part own = x[unit_at(i)], mirrored = x[(ODD - unit_at(i)) % ODD];
    sums[i] = plus(own, mirrored, field);
    differences[i] = minus(own, mirrored, field);
    ahead = i == 0 ? own : plus(ahead, own, field);
    behind = i == 0 ? mirrored : plus(behind, mirrored, field);
  }
  // Of nine points, the multiples of three are a DFT of their own, among both the points and the frequencies.
  Part for_ahead = x[ODD == 9 ? 3 : 0], for_behind = x[ODD == 9 ? 6 : 0];
  if (ODD == 9) {
    dft_of_three(x, &for_ahead, &for_behind, factors, field);
    dft_of_three(x, &ahead, &behind, factors, field);
    x[3 % ODD] = ahead;
    x[6 % ODD] = behind;
  } else {
    x[0] = plus(x[0], plus(ahead, behind, field), field);
  }
  correlate_three(sums, factors + 2, field);
  correlate_three(differences, factors + 6, field);
  UNROLLED_FOR (int i = 0; i < 3; ++i) {
    x[unit_at(i)] = plus(for_ahead, plus(sums[i], differences[i], field), field);
    x[(ODD - unit_at(i)) % ODD] = plus(for_behind, minus(sums[i], differences[i], field), field);
  }
}
