// From a forest of runs to the numbers of their components. The roots are counted as the runs were: as the
// `starts` of words, here of 32 runs each.

#include "masks/parts/run_words.cl"

enum { flatten, mark_roots, take_numbers };

// Each step is stored at once, so the threads below jump ever further. Run 0 is always a root, and is spared
// the reads of a component that fills the volume.
FUNCTION void hang_on_root(GLOBAL Run* runs, uint run) {
  for (uint parent = peek(&runs[run].parent); parent != 0;) {
    const uint above = peek(&runs[parent].parent);
    if (above == parent) return;
    atomic_min(&runs[run].parent, above);
    parent = above;
  }
}

FUNCTION Word roots_among(GLOBAL Run* runs, uint first, uint count) {
  Word word = {0, 0, 0, 0};
  for (uint bit = 0; bit < count; ++bit)
    word.starts |= (uint)(runs[first + bit].parent == first + bit) << bit;
  return word;
}

// `kinds` receives each component's, from number 1.
KERNEL faltung_masks_component_roots(int step, GLOBAL Run* runs, uint count, GLOBAL Word* roots,
                                     GLOBAL uint* kinds) {
  const uint index = item_index();
  if (index >= (step == mark_roots ? CEIL_DIV(count, 32) : count)) return;
  if (step == flatten) {
    hang_on_root(runs, index);
  } else if (step == mark_roots) {
    roots[index] = roots_among(runs, 32 * index, min(count - 32 * index, 32U));
  } else {
    const uint root = runs[index].parent;
    const uint number = starts_through(roots[root / 32], root % 32);
    runs[index].parent = number;
    if (root == index) kinds[number - 1] = runs[index].kind;
  }
}
