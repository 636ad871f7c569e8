// Spares dense data the flushing of its few sums under the noise floor, which would cost it its relative
// accuracy. If one product of a window has the sign of its sum, that sum breaks no rule on zeros or signs,
// and may stay.
// Takes: COMPLEX.

#define MOST_DOUBTS 4                   // For each thread and tile. With more, the data is not noise,
#define TAPS_OF_A_HIGH_FLOOR (1 << 23)  // except under so many taps, whose run is long enough to ask for all.
#define MOST_WITNESSES 16

// Where a kernel finds the products of a pair's windows.
typedef struct {
  GLOBAL const Input* source;
  GLOBAL const Real* taps;  // Of the whole stack.
  bool are_asked;
} Products;

// The taps that meet the input itself, from near the kernel's centre on. At a rim, one axis must have enough.
FUNCTION Span taps_to_ask(const Axis* axis, Index output) {
  Span span;
  span.end = (int)LESSER(axis->samples + axis->lead - output, axis->taps);
  span.first = max(min(axis->taps / 2, span.end - min(max(axis->taps / 2, 4), MOST_WITNESSES)),
                   (int)GREATER(axis->lead - output, 0));
  return span;
}

FUNCTION bool has_witness(Products products, const Frame* frame, Corner output, bool is_negative) {
  const Span planes = taps_to_ask(&frame->z, output.z);
  const Span rows = taps_to_ask(&frame->y, output.y);
  const Span columns = taps_to_ask(&frame->x, output.x);
  int z = planes.first, y = rows.first, x = columns.first;
  bool is_found = false;
  PRIVATE_FOR (int turn = 0;
               turn < MOST_WITNESSES && z < planes.end && y < rows.end && x < columns.end && !is_found;
               ++turn) {
    const Real sample = to_real(products.source[input_offset(frame, output.item) +
                                                (output.z + z - frame->z.lead) * frame->z.input_stride +
                                                (output.y + y - frame->y.lead) * frame->y.input_stride +
                                                (output.x + x - frame->x.lead) * frame->x.input_stride]);
    const Real tap = taps_of(frame, products.taps, output.item)[(z * frame->y.taps + y) * frame->x.taps + x];
    is_found = fabs(sample) > 0 && tap != 0 && (COMPLEX || ((sample < 0) != (tap < 0)) == is_negative);
    if (++x < columns.end) continue;
    x = columns.first;
    if (++y < rows.end) continue;
    y = rows.first;
    ++z;
  }
  return is_found;
}

// Whether each of the thread's sums under the floor has a witness.
FUNCTION bool are_witnessed(Element* sums, SHARED const Court* court, Verdict verdict, Products products,
                            const Frame* frame, TilePair pair, Shift shift) {
  uint first = 0;
  uint second = 0;
  uint negative_first = 0;
  uint negative_second = 0;
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    if (fabs(sums[i].x) <= verdict.floor) first |= 1U << i;
    if (fabs(sums[i].y) <= verdict.floor) second |= 1U << i;
    if (sums[i].x < 0) negative_first |= 1U << i;
    if (sums[i].y < 0) negative_second |= 1U << i;
  }
  bool are_spared =
      max(popcount(first), popcount(second)) <= MOST_DOUBTS || count_taps(frame) >= TAPS_OF_A_HIGH_FLOOR;
  // Where registers are few, the sums wait in memory. Otherwise the compiler would spill them on the common
  // path too.
  Element waiting[VALUES];
  if (VALUES <= 16)
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) waiting[court->zero + i] = sums[i];
  PRIVATE_WHILE (are_spared && (first | second) != 0) {
    const uint bits = first != 0 ? first : second;
    const uint position = thread_position(0) + value_position(0, 31 - clz(bits & -bits));
    Corner output = corner_of(pair, first == 0);
    const Shift own = shift_of(shift, first == 0);
    output.z += own.z;
    output.y += own.y + row_of(position);
    output.x += own.x + column_of(position);
    are_spared = has_witness(products, frame, output,
                             (bits & -bits & (first != 0 ? negative_first : negative_second)) != 0);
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
    lift_unstored(sums, true, verdict.floor, frame, pair.second, shift_of(shift, true));
    if (products.are_asked && are_witnessed(sums, court, verdict, products, frame, pair, shift)) return false;
  }
  const uint excess =
      max(flush(sums, verdict), verdict.allowance / (2 * THREADS)) - verdict.allowance / (2 * THREADS);
  return excess > 0 && atomic_add(&court->removed, excess) + excess > verdict.allowance / 2;
}
