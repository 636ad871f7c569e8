// Counts by pair of labels, in a hash table of GROUP_SLOTS for each group and a large one for the device.
//
// A slot holds 0 or a tag that names its pair, so 32-bit atomics serve labels of any width. The tag is the
// pair itself for labels of 8 bits, and else the index of a voxel that has it.
// Takes: GROUP_SLOTS.

#define GROUP_PROBES 8
#define IS_NARROW (sizeof(PREDICTION_Stored) == 1 && sizeof(REFERENCE_Stored) == 1)

typedef struct {
  long prediction, reference;
} Labels;

typedef struct {
  Labels labels;
  Index slot;
} Entry;

typedef struct {
  uint entries, faults, unused[2];
} Summary;

// `entries` lists the slots in use. Once it is full, at half of the slots, the host starts over with more.
typedef struct {
  GLOBAL uint* tags;
  GLOBAL uint* counts;
  GLOBAL Summary* summary;
  GLOBAL Entry* entries;
  uint slots;
  Index first_voxel;
} Table;

FUNCTION bool are_equal(Labels a, Labels b) {
  return a.prediction == b.prediction && a.reference == b.reference;
}

FUNCTION uint tag_of(Labels labels, uint index) {
  return 1 + (IS_NARROW ? (uint)(uchar)labels.prediction << 8 | (uchar)labels.reference : index);
}

FUNCTION Labels labels_of(uint tag, const Pair* pair, Index first_voxel) {
  Labels labels;
  labels.prediction =
      IS_NARROW ? (long)(PREDICTION_Stored)((tag - 1) >> 8) : predicted_at(pair, first_voxel + tag - 1).label;
  labels.reference =
      IS_NARROW ? (long)(REFERENCE_Stored)(tag - 1) : reference_at(pair, first_voxel + tag - 1).label;
  return labels;
}

FUNCTION bool names(uint found, uint tag, Labels labels, const Pair* pair, Index first_voxel) {
  return found == 0 || found == tag || (!IS_NARROW && are_equal(labels, labels_of(found, pair, first_voxel)));
}

FUNCTION uint hash_of(uint tag, Labels labels) {
  const uint hash = IS_NARROW ? tag * 0x9e3779b9U
                              : (uint)(((ulong)labels.prediction * 0xd6e8feb86659fd93UL + labels.reference) *
                                           0x9e3779b97f4a7c15UL >>
                                       32);
  return hash ^ hash >> 15;
}

FUNCTION void add_to_table(const Table* table, const Pair* pair, uint tag, Labels labels, uint count) {
  uint slot = hash_of(tag, labels);
  for (uint probe = 1; probe <= table->slots; slot += probe++) {
    slot &= table->slots - 1;
    if (probe % 16 == 0 && peek(&table->summary->entries) > table->slots / 2) return;
    const uint found = atomic_cmpxchg(table->tags + slot, 0, tag);
    if (!names(found, tag, labels, pair, table->first_voxel)) continue;
    atomic_add(table->counts + slot, count);
    const uint number = found == 0 ? atomic_add(&table->summary->entries, 1) : table->slots;
    if (number < table->slots / 2) {
      table->entries[number].labels = labels;
      table->entries[number].slot = slot;
    }
    return;
  }
}

FUNCTION void add_run(SHARED uint* shared, const Table* table, const Pair* pair, uint tag, Labels labels,
                      uint count) {
  if (count == 0) return;
  const uint hash = hash_of(tag, labels);
  ROLLED_FOR (uint probe = 0; probe < GROUP_PROBES; ++probe) {
    const uint slot = (hash + probe) % GROUP_SLOTS;
    if (!names(atomic_cmpxchg(shared + slot, 0, tag), tag, labels, pair, table->first_voxel)) continue;
    atomic_add(shared + GROUP_SLOTS + slot, count);
    return;
  }
  add_to_table(table, pair, tag, labels, count);
}

FUNCTION void add_group_to_table(SHARED uint* shared, const Table* table, const Pair* pair) {
  for (uint slot = thread_index(); slot < GROUP_SLOTS; slot += THREADS) {
    const uint tag = shared[slot];
    if (tag != 0)
      add_to_table(table, pair, tag, labels_of(tag, pair, table->first_voxel), shared[GROUP_SLOTS + slot]);
  }
}
