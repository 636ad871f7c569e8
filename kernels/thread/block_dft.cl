// One step of a tree transform, for points of type POINT worked on as VALUE. A block is a polynomial modulo
// x^n - c, and splits into 2, 4 or 8 modulo x^(n / 8) - w, where w runs through the roots of c in
// bit-reversed order. `roots` holds the powers of the first w, `step` apart.

// From natural to bit-reversed order.
FUNCTION void short_dft(VALUE* v, int bits) {
  ALWAYS_UNROLLED_FOR (int half_size = 4; half_size > 0; half_size /= 2) {
    ALWAYS_UNROLLED_FOR (int i = 0; i < 8; ++i) {
      if (i + half_size >= 1 << bits || (i & half_size) != 0) continue;
      const int eighths = i % half_size * 4 / half_size;
      VALUE difference = subtract(v[i], v[i + half_size]);
      v[i] = add(v[i], v[i + half_size]);
      if (eighths >= 2) difference = times_i(difference);
      v[i + half_size] = eighths % 2 == 1 ? times_eighth_root(difference) : difference;
    }
  }
}

// The inverse, but for its scale, is the same DFT with the outputs reversed.
FUNCTION void sorted_dft(VALUE* v, int bits, bool is_inverse) {
  VALUE sorted[8];
  ALWAYS_UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << bits) sorted[j] = reduced(v[is_inverse ? reversed_bits(j, bits) : j]);
  }
  short_dft(sorted, bits);
  ALWAYS_UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << bits) v[is_inverse ? -reversed_bits(j, bits) & ((1 << bits) - 1) : j] = sorted[j];
  }
}

LONG_FUNCTION void block_dft(VALUE* v, int bits, bool is_inverse) {
  if (bits == 1) sorted_dft(v, 1, is_inverse);
  if (bits == 2) sorted_dft(v, 2, is_inverse);
  if (bits == 3) sorted_dft(v, 3, is_inverse);
}

LONG_FUNCTION void apply_twiddles(VALUE* v, int bits, GLOBAL const POINT* roots, int step, bool is_inverse) {
  UNROLLED_FOR (int j = 1; j < 8; ++j) {
    if (j < 1 << bits) v[j] = twiddled(v[j], root_power(roots, step, j), is_inverse);
  }
}

FUNCTION void split_block(VALUE* v, int bits, GLOBAL const POINT* roots, int step, bool has_twiddles) {
  if (has_twiddles) apply_twiddles(v, bits, roots, step, false);
  block_dft(v, bits, false);
}

FUNCTION void join_block(VALUE* v, int bits, GLOBAL const POINT* roots, int step, bool has_twiddles) {
  block_dft(v, bits, true);
  if (has_twiddles) apply_twiddles(v, bits, roots, step, true);
}

// On their way forward points are stored lazily reduced, and on their way back reduced.
FUNCTION void read_points(VALUE* v, int bits, GLOBAL const POINT* first, int stride, bool is_reduced) {
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << bits) v[j] = as_value(first[j * stride], is_reduced);
  }
}

FUNCTION void write_points(const VALUE* v, int bits, GLOBAL POINT* first, int stride, bool is_reduced) {
  UNROLLED_FOR (int j = 0; j < 8; ++j) {
    if (j < 1 << bits) first[j * stride] = as_point(v[j], is_reduced);
  }
}
