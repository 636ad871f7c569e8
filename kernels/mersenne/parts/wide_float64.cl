// The wide field of a Mersenne transform as complex float64. It gives a sum's top bits, and the narrow field
// the rest.

#include "mersenne/parts/narrow_m31.cl"

typedef double WidePart;
typedef PAIR_OF(double) Wide;
typedef Wide WideValue;

#define WIDE_ROOTS_ARE_REAL 0
#define SQRT_OF_HALF 0.70710678118654752440

FUNCTION Wide make_wide(double x, double y) {
  Wide point;
  point.x = x;
  point.y = y;
  return point;
}

FUNCTION Wide as_value(Wide point, bool is_reduced) { return point; }
FUNCTION Wide as_point(Wide a, bool is_reduced) { return a; }
FUNCTION Wide reduced(Wide a) { return a; }

FUNCTION Wide add(Wide a, Wide b) { return make_wide(a.x + b.x, a.y + b.y); }
FUNCTION Wide subtract(Wide a, Wide b) { return make_wide(a.x - b.x, a.y - b.y); }
FUNCTION Wide conjugate(Wide a) { return make_wide(a.x, -a.y); }
FUNCTION Wide times_i(Wide a) { return make_wide(-a.y, a.x); }
FUNCTION Wide scaled(Wide a, double factor) { return make_wide(a.x * factor, a.y * factor); }
FUNCTION Wide sine_scaled(Wide a, double factor) { return times_i(scaled(a, factor)); }
FUNCTION Wide times_eighth_root(Wide a) { return scaled(add(a, times_i(a)), SQRT_OF_HALF); }

FUNCTION Wide product(Wide a, Wide b) {
  return make_wide(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}
FUNCTION Wide squared(Wide a) { return make_wide(fma(a.x, a.x, -a.y * a.y), 2 * a.x * a.y); }
FUNCTION Wide twiddled(Wide a, Wide root, bool is_inverse) {
  return product(a, is_inverse ? conjugate(root) : root);
}

// Products are cheaper than loads. Starting from three powers keeps their round-off small.
FUNCTION Wide root_power(GLOBAL const Wide* roots, int step, int power) {
  const int lowest = power & -power;
  Wide root = roots[lowest * step];
  if (lowest < 2 && (power & 2) != 0) root = product(root, roots[2 * step]);
  return lowest < 4 && power > 4 ? product(root, roots[4 * step]) : root;
}

typedef struct {
  double forward, inverse;
} WideWeight;

FUNCTION WideWeight joined_weights(WideWeight row, WideWeight column, uint is_doubled) {
  const WideWeight weight = {row.forward * column.forward * (is_doubled ? 2.0 : 1.0),
                             row.inverse * column.inverse * (is_doubled ? 0.5 : 1.0)};
  return weight;
}

FUNCTION double weighted(double part, WideWeight weight) { return part * weight.forward; }
FUNCTION double unweighted(double part, WideWeight weight) { return part * weight.inverse; }
FUNCTION double as_wide_part(long digit) { return (double)digit; }
FUNCTION double crt_quotient(double part, uint residue) { return (part - residue) * (1.0 / M31); }
FUNCTION long nearest_integer(double part) { return (long)rint(part); }

// From 2^50 up too few bits follow the point to tell, so that counts as the worst, as NaN does.
FUNCTION float round_off(double part) { return fabs(part) < 0x1p50 ? (float)fabs(part - rint(part)) : 0.5F; }
