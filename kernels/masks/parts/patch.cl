// The points of one surface in one block of 8 x 8 x 8. src/ops/masks/patch_trees.hpp has the same structures.
// Takes: HAS_ELEMENTS.

#define SIDE 8
#define ROWS (SIDE * SIDE)

typedef struct {
  uint surface, block, occupied, points;
} PatchHead;

typedef struct {
  int low[3], high[3];
  uint second_child, patch;
} PatchNode;

// A patch is a byte for each row of points. For elements, 9 x 9 rows of the 9 voxels around them follow.
#define MASK_SIDE (SIDE + 1)
#define MASK_ROWS (HAS_ELEMENTS ? MASK_SIDE * MASK_SIDE : 0)
#define PATCH_BYTES (CEIL_DIV(ROWS + 2 * MASK_ROWS, 8) * 8)

// Adds to a number of two words, the lower first, in either kind of memory.
#define ADD_WIDE(words, value, before) \
  before = atomic_add(words, value);   \
  if (before + (value) < before) atomic_add((words) + 1, 1)
