// The wide field of a Mersenne transform as complex float64. It gives a sum's top bits, and the narrow field
// the rest.

#include "arith/modular.cl"

typedef double WidePart;
typedef PAIR_OF(double) Wide;
typedef Wide WideValue;

#define WIDE_ROOTS_ARE_REAL 0

FUNCTION Wide make_wide(double x, double y) {
  Wide point;
  point.x = x;
  point.y = y;
  return point;
}

FUNCTION Wide opened(Wide point, bool is_tidy) { return point; }
FUNCTION Wide closed(Wide a, bool is_tidy) { return a; }
FUNCTION Wide tidied(Wide a) { return a; }

FUNCTION Wide add(Wide a, Wide b) { return make_wide(a.x + b.x, a.y + b.y); }
FUNCTION Wide subtract(Wide a, Wide b) { return make_wide(a.x - b.x, a.y - b.y); }
FUNCTION Wide conjugate(Wide a) { return make_wide(a.x, -a.y); }
FUNCTION Wide quarter_turn(Wide a) { return make_wide(-a.y, a.x); }
FUNCTION Wide scaled(Wide a, double factor) { return make_wide(a.x * factor, a.y * factor); }
FUNCTION Wide sine_scaled(Wide a, double factor) { return quarter_turn(scaled(a, factor)); }
FUNCTION Wide eighth_turn(Wide a) { return scaled(add(a, quarter_turn(a)), 0.70710678118654752440); }

FUNCTION Wide product(Wide a, Wide b) {
  return make_wide(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}
FUNCTION Wide squared(Wide a) { return make_wide(fma(a.x, a.x, -a.y * a.y), 2 * a.x * a.y); }
FUNCTION Wide twisted(Wide a, Wide root, bool is_inverse) {
  return product(a, is_inverse ? conjugate(root) : root);
}

// Products are cheaper than loads. Starting from three powers keeps their round-off small.
FUNCTION Wide root_power(GLOBAL const Wide* roots, int step, int power) {
  const int lowest = power & -power;
  Wide root = roots[lowest * step];
  if (lowest < 2 && (power & 2) != 0) root = product(root, roots[2 * step]);
  return lowest < 4 && power > 4 ? product(root, roots[4 * step]) : root;
}

FUNCTION double weighted(double part, double row_weight, double column_weight) {
  return part * (row_weight * column_weight);
}
FUNCTION double as_wide_part(long digit) { return (double)digit; }
FUNCTION double excess_over(double part, uint residue) { return (part - residue) * (1.0 / 0x7fffffff); }
FUNCTION long nearest_integer(double part) { return (long)rint(part); }

// From 2^50 up too few bits follow the point to tell, so that counts as the worst, as NaN does.
FUNCTION float round_off(double part) { return fabs(part) < 0x1p50 ? (float)fabs(part - rint(part)) : 0.5F; }
