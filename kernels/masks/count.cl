// Counts the voxels that are set in both masks, in each, and ignored. A few groups share each item of the
// batch and write their sums side by side, for the host to add.
// Takes: UNIT.

#include "masks/parts/pair.cl"
#include "group/sum.cl"

#define UNITS_AT_ONCE 4
#define SUMS 6

FUNCTION void count_bits(uint* sums, Bits predicted, Bits actual) {
  sums[0] += popcount(predicted.set & actual.set & ~actual.ignored);
  sums[1] += popcount(predicted.set & ~actual.ignored);
  sums[2] += popcount(actual.set & ~actual.ignored);
  sums[3] += popcount(actual.ignored);
  sums[4] |= predicted.faulty;
  sums[5] |= actual.faulty;
}

FUNCTION void count_unit(uint* sums, const Pair* pair, const PREDICTION_Unit* predicted,
                         const REFERENCE_Unit* actual) {
  UNROLLED_FOR (int word = 0; word < CEIL_DIV(UNIT, 32); ++word) {
    count_bits(sums, PREDICTION_bits(predicted, word, pair->prediction_threshold, pair->rules),
               REFERENCE_bits(actual, word, pair->reference_threshold, pair->rules));
  }
}

FUNCTION Bits as_bits(Voxel voxel) {
  const Bits bits = {(uint)voxel.label, voxel.is_ignored, voxel.is_faulty};
  return bits;
}

FUNCTION void count_singly(uint* sums, const Pair* pair, Index begin, Index end) {
  for (Index index = begin + thread_index(); index < end; index += THREADS) {
    count_bits(sums, as_bits(predicted_at(pair, index)), as_bits(reference_at(pair, index)));
  }
}

KERNEL faltung_masks_count(PAIR_PARAMETERS, Index first_item, Index item_voxels, uint item_groups,
                           GLOBAL uint* results) {
  DECLARE_SHARED(uint, totals);
  DECLARE_PAIR(pair);
  if (thread_index() < SUMS) totals[thread_index()] = 0;
  synchronize_group();

  const uint share = group_index() % item_groups;
  const Index begin = (first_item + group_index() / item_groups) * item_voxels;
  const Index end = begin + item_voxels;
  const Index first_unit = CEIL_DIV(begin, UNIT);
  const Index end_unit = end / UNIT;
  uint sums[SUMS] = {0, 0, 0, 0, 0, 0};
  for (Index next = first_unit + (Index)share * THREADS * UNITS_AT_ONCE + thread_index(); next < end_unit;
       next += (Index)item_groups * THREADS * UNITS_AT_ONCE) {
    PREDICTION_Unit predicted[UNITS_AT_ONCE];
    REFERENCE_Unit actual[UNITS_AT_ONCE];
    UNROLLED_FOR (int i = 0; i < UNITS_AT_ONCE; ++i) {
      const Index number = LESSER(next + i * THREADS, end_unit - 1);
      PREDICTION_load(predicted + i, pair.prediction, number);
      REFERENCE_load(actual + i, pair.reference, number);
    }
    UNROLLED_FOR (int i = 0; i < UNITS_AT_ONCE; ++i) {
      if (next + i * THREADS < end_unit) count_unit(sums, &pair, predicted + i, actual + i);
    }
  }
  if (share == 0) {
    const Index head_end = LESSER(first_unit * UNIT, end);
    count_singly(sums, &pair, begin, head_end);
    count_singly(sums, &pair, GREATER(end_unit * UNIT, head_end), end);
  }

  UNROLLED_FOR (int i = 0; i < SUMS; ++i) add_up(totals + i, sums[i]);
  synchronize_group();
  if (thread_index() < SUMS) results[group_index() * SUMS + thread_index()] = totals[thread_index()];
}
