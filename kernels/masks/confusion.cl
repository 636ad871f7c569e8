// Counts the pairs of labels in up to 2^31 voxels. A thread adds a run of one pair only when it ends. Labels
// below SIDE go to a plain square of counts in shared memory, and others to a hash table; at the end, both
// are added to the device's.
// Takes: GROUP_SLOTS, HAS_IGNORED, IS_BINARY, SIDE, UNIT.

#include "masks/parts/pair.cl"
#include "masks/parts/pair_table.cl"

#define SQUARE (SIDE * SIDE)  // The cell after it takes the voxels that belong in none.

typedef struct {
  uint cell, cell_count;
  Labels labels;
  uint tag, tag_count;
  uint faults;
} Held;

FUNCTION bool is_in_square(Voxel predicted, Voxel actual) {
  return (ulong)predicted.label < SIDE && (ulong)actual.label < SIDE;
}

FUNCTION void add_to_cell(SHARED uint* square, Held* held, uint cell, uint count) {
  if (cell != held->cell) {
    atomic_add(square + held->cell, held->cell_count);
    held->cell_count = 0;
  }
  held->cell = cell;
  held->cell_count += count;
}

// Returns whether the voxel is left for the hash table.
FUNCTION bool add_to_square(SHARED uint* square, Held* held, Voxel predicted, Voxel actual) {
  const bool fits = is_in_square(predicted, actual);
  add_to_cell(square, held,
              fits && !actual.is_ignored ? (uint)predicted.label * SIDE + (uint)actual.label : SQUARE, 1);
  held->faults |= faults_of(predicted.is_faulty, actual.is_faulty);
  return !fits && !actual.is_ignored;
}

// `ends` has a bit after the last voxel of each run.
FUNCTION void add_to_hash(SHARED uint* shared, const Table* table, const Pair* pair, Held* held, uint begin,
                          uint ends) {
  for (uint start = 0; ends != 0; start = popcount(~ends & (ends - 1)), ends &= ends - 1) {
    const Voxel predicted = predicted_at(pair, table->first_voxel + begin + start);
    const Voxel actual = reference_at(pair, table->first_voxel + begin + start);
    const Labels labels = {predicted.label, actual.label};
    if (actual.is_ignored || is_in_square(predicted, actual)) continue;
    if (held->tag_count == 0 || !are_equal(labels, held->labels)) {
      add_run(shared, table, pair, held->tag, held->labels, held->tag_count);
      held->labels = labels;
      held->tag = tag_of(labels, begin + start);
      held->tag_count = 0;
    }
    held->tag_count += popcount(~ends & (ends - 1)) - start;
  }
}

#define HOLDS_BYTES(operand) (sizeof(operand##_Stored) == 1 && operand##_IS_INTEGER && !operand##_IS_PACKED)
#define ARE_BYTE_LABELS (HOLDS_BYTES(PREDICTION) && HOLDS_BYTES(REFERENCE) && !IS_BINARY)

// The top bit of each byte that is not below SIDE.
FUNCTION uint past_square(uint word) {
  return (((word & 0x7f7f7f7fU) + (128 - SIDE) * 0x01010101U) | word) & 0x80808080U;
}

FUNCTION uint byte_at(Words words, uint index) {
  const ulong half_unit = index < 8 ? (ulong)words.y << 32 | words.x : (ulong)words.w << 32 | words.z;
  return (uint)(half_unit >> index % 8 * 8) & 255;
}

// Two shifts of 32 bits would become a funnel shift, which Oclgrind cannot run.
FUNCTION uint steps_in(uint word, uint before) { return word ^ (uint)(((ulong)word << 32 | before) >> 24); }

// Finds the runs among 16 bytes by whole words, with a step for each. False if a label is past the square.
FUNCTION bool add_byte_runs(SHARED uint* square, Held* held, Words predicted, Words actual, Rules rules) {
  if ((past_square(predicted.x) | past_square(predicted.y) | past_square(predicted.z) |
       past_square(predicted.w) | past_square(actual.x) | past_square(actual.y) | past_square(actual.z) |
       past_square(actual.w)) != 0) {
    return false;
  }
  uint starts = 1 | non_zero_bytes(steps_in(predicted.x, 0) | steps_in(actual.x, 0)) |
                non_zero_bytes(steps_in(predicted.y, predicted.x) | steps_in(actual.y, actual.x)) << 4 |
                non_zero_bytes(steps_in(predicted.z, predicted.y) | steps_in(actual.z, actual.y)) << 8 |
                non_zero_bytes(steps_in(predicted.w, predicted.z) | steps_in(actual.w, actual.z)) << 12;
  for (uint end = 16; end != 0;) {
    const uint start = 31 - clz(starts), label = byte_at(actual, start);
    add_to_cell(square, held,
                HAS_IGNORED && label == rules.ignored ? SQUARE : byte_at(predicted, start) * SIDE + label,
                end - start);
    starts ^= 1U << start;
    end = start;
  }
  return true;
}

// Returns the `ends` for the hash table, or 0 if nothing is left for it.
FUNCTION uint add_unit(SHARED uint* square, const Pair* pair, Held* held, const PREDICTION_Unit* predicted,
                       const REFERENCE_Unit* actual) {
  if (ARE_BYTE_LABELS && add_byte_runs(square, held, predicted->quads[0], actual->quads[0], pair->rules))
    return 0;
  bool is_left = false;
  UNROLLED_FOR (int i = 0; i < UNIT; ++i) {
    is_left |= add_to_square(square, held,
                             PREDICTION_voxel(predicted->values[i], pair->prediction_threshold, pair->rules),
                             REFERENCE_voxel(actual->values[i], pair->reference_threshold, pair->rules));
  }
  if (!is_left) return 0;
  return PREDICTION_changes(predicted) | REFERENCE_changes(actual) | 1U << UNIT;
}

FUNCTION uint add_singly(SHARED uint* square, const Pair* pair, Held* held, Index begin, uint count) {
  ROLLED_FOR (uint i = 0; i < count; ++i)
    add_to_square(square, held, predicted_at(pair, begin + i), reference_at(pair, begin + i));
  return (2U << count) - 2;
}

FUNCTION void load_units(PREDICTION_Unit* predicted, REFERENCE_Unit* actual, const Pair* pair, ulong voxel) {
  PREDICTION_load(predicted, pair->prediction, voxel / UNIT);
  REFERENCE_load(actual, pair->reference, voxel / UNIT);
}

// `memory` holds the summary, the square, and the table's tags, counts and entries.
KERNEL faltung_masks_confusion(PAIR_PARAMETERS, Index first_voxel, uint voxels, GLOBAL uint* memory,
                               uint slots) {
  DECLARE_SHARED(uint, shared);
  DECLARE_PAIR(pair);
  SHARED uint* const square = shared + 2 * GROUP_SLOTS;
  GLOBAL uint* const whole_square = memory + sizeof(Summary) / 4;
  GLOBAL uint* const tags = whole_square + SQUARE;
  const Table table = {tags,  tags + slots, (GLOBAL Summary*)memory, (GLOBAL Entry*)(tags + 2 * (Index)slots),
                       slots, first_voxel};
  for (uint word = thread_index(); word <= 2 * GROUP_SLOTS + SQUARE; word += THREADS) shared[word] = 0;
  synchronize_group();

  // A group takes neighbouring voxels, which have few pairs between them.
  const uint span = CEIL_DIV(CEIL_DIV(voxels, THREADS * UNIT), group_count()) * THREADS * UNIT;
  const uint end = (uint)LESSER((group_index() + 1) * (Index)span, (Index)voxels);
  uint begin = group_index() * span + thread_index() * UNIT;
  Held held = {SQUARE, 0, {0, 0}, 0, 0, 0};
  PREDICTION_Unit next_predicted;
  REFERENCE_Unit next_actual;
  if (begin + UNIT <= end) load_units(&next_predicted, &next_actual, &pair, first_voxel + begin);
  for (; begin < end; begin += THREADS * UNIT) {
    const PREDICTION_Unit predicted = next_predicted;
    const REFERENCE_Unit actual = next_actual;
    // The next unit is on its way while this one is counted.
    const uint next = begin + THREADS * UNIT;
    if (next + UNIT <= end) load_units(&next_predicted, &next_actual, &pair, first_voxel + next);
    const uint ends = begin + UNIT <= end
                          ? add_unit(square, &pair, &held, &predicted, &actual)
                          : add_singly(square, &pair, &held, first_voxel + begin, end - begin);
    add_to_hash(shared, &table, &pair, &held, begin, ends);
  }
  if (held.cell != SQUARE) atomic_add(square + held.cell, held.cell_count);
  add_run(shared, &table, &pair, held.tag, held.labels, held.tag_count);
  if (held.faults != 0) atomic_or(&table.summary->faults, held.faults);
  synchronize_group();

  for (uint cell = thread_index(); cell < SQUARE; cell += THREADS) {
    if (square[cell] != 0) atomic_add(whole_square + cell, square[cell]);
  }
  add_group_to_table(shared, &table, &pair);
}
