// Spares dense data the flushing of its few sums under the noise floor, which would cost it its relative
// accuracy. If one product of a window clears the floor, then a sum that small has products of both signs,
// and may stay.
// Takes: COMPLEX.

#define MOST_DOUBTS 4  // For each thread and tile. With more, the data is not noise.
#define MOST_WITNESSES 16

// Where a kernel finds the products of a pair's windows.
typedef struct {
  GLOBAL const Input* source;
  GLOBAL const Index* margins;
  GLOBAL const Real* taps;  // Of the whole stack.
  Real fill;
  int tap_exponent;
  bool are_asked;
} Products;

// It asks the taps from the kernel's centre on.
FUNCTION bool has_witness(Products products, const Frame* frame, Corner output, Verdict verdict) {
  int z = frame->z.taps / 2;
  int y = frame->y.taps / 2;
  int x = frame->x.taps / 2;
  bool is_found = false;
  PRIVATE_FOR (int turn = 0; turn < MOST_WITNESSES && z < frame->z.taps && !is_found; ++turn) {
    const Window window = window_at(frame, products.margins, output, z, y, x);
    const Real sample =
        load_sample(products.source, place_of(frame, products.margins, window, 0, 0), products.fill);
    const Real tap = taps_of(frame, products.taps, output.item)[(z * frame->y.taps + y) * frame->x.taps + x];
    is_found = fabs(times_two_to(tap, -products.tap_exponent) *
                    (sample * two_to(products.tap_exponent - verdict.exponent))) > verdict.floor;
    if (++x < frame->x.taps) continue;
    x = 0;
    if (++y < frame->y.taps) continue;
    y = 0;
    ++z;
  }
  return is_found;
}

// Whether each of the thread's sums under the floor has a witness.
FUNCTION bool are_witnessed(Element* sums, SHARED const Court* court, Verdict verdict, Products products,
                            const Frame* frame, TilePair pair, Shift shift) {
  uint first = 0;
  uint second = 0;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (fabs(sums[i].x) <= verdict.floor) first |= 1U << i;
    if (fabs(sums[i].y) <= verdict.floor) second |= 1U << i;
  }
  bool are_spared = max(popcount(first), popcount(second)) <= MOST_DOUBTS;
  // Where registers are few, the sums wait in memory. Otherwise the compiler would spill them on the common
  // path too.
  Element waiting[VALUES];
  if (VALUES <= 16)
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) waiting[court->zero + i] = sums[i];
  PRIVATE_WHILE (are_spared && (first | second) != 0) {
    const uint bits = first != 0 ? first : second;
    const uint position = thread_position(0) + value_position(0, 31 - clz(bits & -bits));
    Corner output = corner_of(pair, first == 0);
    output.z += shift.z;
    output.y += shift.y + row_of(position);
    output.x += shift.x + column_of(position);
    are_spared = has_witness(products, frame, output, verdict);
    second = first != 0 ? second : bits & (bits - 1);
    first &= first - 1;
  }
  if (VALUES <= 16)
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sums[i] = waiting[i];
  return are_spared;
}

// Lifts the sums that belong to no output over the floor, so that they raise no doubt.
FUNCTION void lift_unstored(Element* sums, bool second, Real floor, const Frame* frame, Corner corner,
                            Shift shift) {
  const int own_rows = rows_kept(frame, corner, shift) - row_of(thread_position(0));
  const int own_columns = columns_kept(frame, corner, shift) - column_of(thread_position(0));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (row_of(value_position(0, i)) < own_rows && column_of(value_position(0, i)) < own_columns) continue;
    sums[i] = second ? make_element(sums[i].x, 2 * floor) : make_element(2 * floor, sums[i].y);
  }
}

// Flushes what cannot be spared. Some thread returns true if the group has removed too much. Half of the
// allowance is dealt out beforehand, which keeps most threads from counting.
FUNCTION bool flush_doubtful(Element* sums, SHARED Court* court, Verdict verdict, Products products,
                             const Frame* frame, TilePair pair, Shift shift) {
  if (verdict.floor < 0) return false;
  if (verdict.is_dense) {
    if (least_magnitude(sums) > verdict.floor) return false;
    lift_unstored(sums, false, verdict.floor, frame, pair.first, shift);
    lift_unstored(sums, true, verdict.floor, frame, pair.second, shift);
    if (!COMPLEX && products.are_asked && are_witnessed(sums, court, verdict, products, frame, pair, shift))
      return false;
  }
  const uint excess =
      max(flush(sums, verdict), verdict.allowance / (2 * THREADS)) - verdict.allowance / (2 * THREADS);
  return excess > 0 && atomic_add(&court->removed, excess) + excess > verdict.allowance / 2;
}
