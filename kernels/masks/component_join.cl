// Joins runs to the earlier ones within reach, with a thread for each word. The first launch gives each run
// one of them as its parent, which needs no atomic operation. After those trees are flattened, most
// neighbours have one parent, and the second launch has only to unite the rest.

#include "masks/parts/run_words.cl"

// Climbs from the later run, and hangs what it passes on the earlier one. If that replaces a parent, or
// another thread was quicker, the old parent is still to be united. No thread reads a root common to both.
FUNCTION void unite(GLOBAL Run* runs, uint first, uint second) {
  while (first != second) {
    const uint later = max(first, second);
    second = min(first, second);
    first = peek(&runs[later].parent);
    if (first > second) first = atomic_min(&runs[later].parent, second);
    if (first == later) return;
  }
}

FUNCTION uint first_neighbour(GLOBAL const Word* words, GLOBAL Run* runs, Grid grid, Place place, Piece piece,
                              GLOBAL const RowReach* reach, uint rows) {
  const uint kind = runs[piece.run].kind;
  for (uint row = 0; row < rows; ++row) {
    const Range others = runs_near(words, grid, place, piece.x, reach[row]);
    for (uint other = others.begin; other < min(others.end, piece.run); ++other) {
      if (runs[other].kind == kind) return other;
    }
  }
  return piece.run;
}

FUNCTION void unite_neighbours(GLOBAL const Word* words, GLOBAL Run* runs, Grid grid, Place place,
                               Piece piece, GLOBAL const RowReach* reach, uint rows) {
  const uint kind = runs[piece.run].kind;
  const uint own = peek(&runs[piece.run].parent);
  uint united = own;
  for (uint row = 0; row < rows; ++row) {
    const Range others = runs_near(words, grid, place, piece.x, reach[row]);
    for (uint other = others.begin; other < min(others.end, piece.run); ++other) {
      if (runs[other].kind != kind) continue;
      const uint parent = peek(&runs[other].parent);
      if (parent == own || parent == united) continue;
      unite(runs, own, parent);
      united = parent;
    }
  }
}

KERNEL faltung_masks_component_join(int have_parents, Grid grid, GLOBAL const Word* RESTRICT words,
                                    GLOBAL Run* runs, GLOBAL const RowReach* RESTRICT reach, uint rows) {
  const uint index = item_index();
  if (index >= grid.words) return;
  const Word word = words[index];
  const Place place = place_of(index, grid);
  for (uint bits = have_parents ? pieces_of(word) : word.starts; bits != 0; bits &= bits - 1) {
    const Piece piece = piece_at(word, lowest_bit(bits), place);
    if (have_parents) {
      unite_neighbours(words, runs, grid, place, piece, reach, rows);
    } else {
      runs[piece.run].parent = first_neighbour(words, runs, grid, place, piece, reach, rows);
    }
  }
}
