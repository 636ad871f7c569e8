// Finds the runs of one operand, with a thread a word. Once they are counted, a second launch lists them.
// Takes: HAS_IGNORED.

#include "masks/parts/pair.cl"
#include "masks/parts/run_words.cl"

typedef struct {
  long label, kind;
} LabelKind;

FUNCTION uint kind_of(long label, GLOBAL const LabelKind* kinds, uint count) {
  for (; count > 1; count -= count / 2) kinds += kinds[count / 2].label <= label ? count / 2 : 0;
  return kinds->label == label ? (uint)kinds->kind : 0;
}

FUNCTION long label_at(const Pair* pair, bool is_reference, Index voxel) {
  return is_reference ? reference_at(pair, voxel).label : predicted_at(pair, voxel).label;
}

FUNCTION bool is_ignored_at(const Pair* pair, Index voxel) {
  return HAS_IGNORED && reference_at(pair, voxel).is_ignored;
}

FUNCTION Word word_at(const Pair* pair, bool is_reference, Index first, uint count, bool begins_row,
                      GLOBAL const LabelKind* kinds, uint kind_count) {
  const Index earlier = begins_row ? first : first - 1;
  long label = label_at(pair, is_reference, earlier);
  uint kind = kind_of(label, kinds, kind_count);
  uint previous = begins_row || is_ignored_at(pair, earlier) ? 0 : kind;
  Word word = {0, 0, 0, 0};
  ROLLED_FOR (uint bit = 0; bit < count; ++bit) {
    const long next = label_at(pair, is_reference, first + bit);
    if (next != label) kind = kind_of(next, kinds, kind_count);
    label = next;
    const bool is_ignored = is_ignored_at(pair, first + bit);
    const uint own = is_ignored ? 0 : kind;
    word.set |= (uint)(own != 0) << bit;
    word.starts |= (uint)(own != 0 && own != previous) << bit;
    word.ignored |= (uint)is_ignored << bit;
    previous = own;
  }
  return word;
}

// `kinds` is ascending. If there are none, it holds an entry of zeros.
KERNEL faltung_masks_component_runs(PAIR_PARAMETERS, int are_counted, int is_reference, Grid grid,
                                    GLOBAL const LabelKind* RESTRICT kinds, uint kind_count,
                                    GLOBAL Word* words, GLOBAL Run* runs) {
  DECLARE_PAIR(pair);
  const uint index = item_index();
  if (index >= grid.words) return;
  const uint x = index % grid.row_words * 32;
  const Index first = (Index)(index / grid.row_words) * grid.width + x;
  if (!are_counted) {
    words[index] = word_at(&pair, is_reference, first, min(grid.width - x, 32U), x == 0, kinds, kind_count);
    return;
  }
  uint run = words[index].before;
  for (uint starts = words[index].starts; starts != 0; starts &= starts - 1)
    runs[run++].kind = kind_of(label_at(&pair, is_reference, first + lowest_bit(starts)), kinds, kind_count);
}
