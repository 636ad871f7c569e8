// A volume as runs, the stretches of a row whose voxels are of one kind. Each row is cut into words of 32
// voxels, and runs are numbered in C order, so counting bits finds the run at any voxel. See
// src/ops/masks/gpu/components.cpp.

typedef struct __attribute__((aligned(16))) {
  uint set;     // The voxels that lie in a run.
  uint starts;  // Those that begin one.
  uint before;  // How many runs begin in earlier words.
  uint ignored;
} Word;

typedef struct {
  uint parent;  // Never a later run. In the end, the number of the component.
  uint kind;
} Run;

typedef struct {
  uint depth, height, width, row_words, words;
} Grid;

typedef struct {
  int z, y, x;
} RowReach;

typedef struct {
  uint begin, end;
} Range;

// Of a word's first voxel.
typedef struct {
  uint z, y, x;
} Place;

// The part of a run that lies in one word.
typedef struct {
  uint run;
  Range x;
} Piece;

FUNCTION uint item_index() { return group_index() * THREADS + thread_index(); }

// 32 if there is none.
FUNCTION uint lowest_bit(uint bits) { return popcount(~bits & (bits - 1)); }

FUNCTION uint starts_through(Word word, uint bit) {
  return word.before + popcount(word.starts << (31 - bit));
}

FUNCTION Place place_of(uint word, Grid grid) {
  const uint row = word / grid.row_words;
  const Place place = {row / grid.height, row % grid.height, word % grid.row_words * 32};
  return place;
}

// A bit for the first voxel of each piece.
FUNCTION uint pieces_of(Word word) { return word.starts | (word.set & 1); }

FUNCTION Piece piece_at(Word word, uint bit, Place place) {
  const uint end = lowest_bit((word.starts | ~word.set) & ~1U << bit);
  const Piece piece = {starts_through(word, bit) - 1, {place.x + bit, place.x + end}};
  return piece;
}

// The runs of any kind within reach of a piece.
FUNCTION Range runs_near(GLOBAL const Word* words, Grid grid, Place place, Range x, RowReach reach) {
  const uint z = place.z + reach.z, y = place.y + reach.y;
  Range runs = {0, 0};
  if (z >= grid.depth || y >= grid.height) return runs;
  GLOBAL const Word* const row = words + (z * grid.height + y) * grid.row_words;
  const uint first = x.begin - min(x.begin, (uint)reach.x), last = min(x.end + reach.x, grid.width) - 1;
  const Word word = row[first / 32];
  runs.begin = starts_through(word, first % 32) - (word.set >> first % 32 & 1);
  runs.end = starts_through(row[last / 32], last % 32);
  return runs;
}
