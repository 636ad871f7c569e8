// The products of dialect/matrix.cl in ordinary arithmetic, with the rounding of tensor cores. Tests run on
// it.
// Takes: MATRICES.

FUNCTION int supplied_part(int i) { return i; }

// These join the findings of SHARERS threads, and of those that supply one row.
FUNCTION uint max_over_team(uint value) { return value; }
FUNCTION uint min_over_team(uint value) { return value; }
FUNCTION uint or_over_team(uint bits) { return bits; }
FUNCTION uint or_over_parts(uint bits) { return bits; }
// Over the threads that must multiply equally often.
FUNCTION bool any_in_step(bool condition) { return condition; }

FUNCTION uint distinct_copy(uint word) { return word; }

FUNCTION uint to_half_pair(float first, float second) {
  return to_half_bits(first) | (uint)to_half_bits(second) << 16;
}

FUNCTION float half_of_pair(uint word, int index) { return half_bits_to_float((ushort)(word >> 16 * index)); }

// Tensor cores align the terms to the largest, cut each off one or two bits below its last place, and cut off
// the total too. This keeps one such bit.
LONG_FUNCTION float truncated_sum(float sum, const RowSlice* row, SHARED const uint* column) {
  float terms[9];
  terms[8] = sum;
  ROLLED_FOR (int i = 0; i < 8; ++i)
    terms[i] = half_of_pair(row->words[i / 2], i % 2) * half_of_pair(column[i / 2], i % 2);
  uint largest = 0;
  ROLLED_FOR (int i = 0; i < 9; ++i) largest = max(largest, as_uint(terms[i]) & 0x7f800000U);
  if (largest == 0) return 0;
  const float unit = as_float(largest) * 0x1p-24f;
  int total = 0;
  ROLLED_FOR (int i = 0; i < 9; ++i) total += (int)(terms[i] / unit);
  const int last_place = 1 << max(8 - (int)clz((uint)abs(total)), 0);
  return (float)(total / last_place * last_place) * unit;
}

// After a thread has written to the right matrices, and before the barrier.
FUNCTION void publish_matrices() {}

// Products may run beside other work. Their operands settle before they are opened, and their sums may be
// read once they are closed and awaited.
FUNCTION void settle(RowSlice* upper, RowSlice* lower) {}
FUNCTION void open_products(float* sums) {}
FUNCTION void close_products() {}
FUNCTION void await_products(float* sums) {}

// Replaces the sums, unless it `adds`.
FUNCTION void multiply_two_slices(float* sums, bool adds, const RowSlice* upper, const RowSlice* lower,
                                  SHARED const uint* right, int slice) {
  PRIVATE_FOR (int i = 0; i < 4 * MATRICES; ++i) {
    const RowSlice* const row = i % 4 < 2 ? upper : lower;
    SHARED const uint* const column =
        right + slice * SLICE_WORDS + i / 4 * TEAM + (thread_index() % 4 * 2 + i % 2) * 4;
    sums[i] = truncated_sum(truncated_sum(adds ? sums[i] : 0, row, column), row + 1, column + SLICE_WORDS);
  }
}
