// Each thread takes a point of one surface down the tree of the other, nearer children first, to its nearest
// point. A group adds up the weights of equal offsets within a block's reach, and lists the others singly.
// Takes: DEEPEST_TREE, HAS_ELEMENTS, WEIGHT_BITS, REAL_TYPE.

#include "dialect/private_loops.cl"
#include "masks/parts/patch.cl"

typedef REAL_TYPE Real;

typedef struct {
  uint own_root, other_root, first_point, points;
} Task;

typedef struct {
  ulong offset, task_and_weight;
} Finding;

#define NEAR_OFFSETS (SIDE * ROWS)

typedef struct {
  int place[3];
  Real spacing[3];
  Real least;     // The square of the distance so far,
  int offset[3];  // and its steps.
} Search;

FUNCTION Real squared(const Search* search, int axis, int steps) {
  const Real length = (Real)steps * search->spacing[axis];
  return length * length;
}

FUNCTION Real square_to(const Search* search, GLOBAL const PatchNode* node) {
  Real square = 0;
  UNROLLED_FOR (int axis = 0; axis < 3; ++axis) {
    const int place = search->place[axis];
    square += squared(search, axis, place - min(max(place, node->low[axis]), node->high[axis]));
  }
  return square;
}

FUNCTION int lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

// From `x`, which may lie outside the row, to the nearest of its bits.
FUNCTION int steps_to_nearest(uint bits, int x) {
  const int inside = min(max(x, 0), SIDE - 1);
  const uint before = bits & ((2U << inside) - 1), after = bits >> inside;
  const int steps =
      min(before != 0 ? inside - (31 - (int)clz(before)) : SIDE, after != 0 ? lowest_bit(after) : SIDE);
  return steps + abs(x - inside);
}

// No point of a plane is nearer than the box along the other two axes.
FUNCTION void search_patch(Search* search, GLOBAL const PatchNode* leaf, GLOBAL const uchar* patch) {
  const int x = search->place[2] - (leaf->low[2] & -SIDE);
  const int first_y = leaf->low[1] & -SIDE;
  const Real beside =
      squared(search, 1, search->place[1] - min(max(search->place[1], leaf->low[1]), leaf->high[1])) +
      squared(search, 2, search->place[2] - min(max(search->place[2], leaf->low[2]), leaf->high[2]));
  const int middle = min(max(search->place[0], leaf->low[0]), leaf->high[0]);
  PRIVATE_FOR (int step = -1; step <= 1; step += 2) {
    PRIVATE_FOR (int z = middle + (step > 0); z >= leaf->low[0] && z <= leaf->high[0]; z += step) {
      const Real to_plane = squared(search, 0, z - search->place[0]);
      if (to_plane + beside >= search->least) break;
      const ulong plane = ((GLOBAL const ulong*)patch)[z % SIDE];
      UNROLLED_FOR (int y = 0; y < SIDE; ++y) {
        const uint bits = (uint)(plane >> SIDE * y) & 255;
        const Real to_row = to_plane + squared(search, 1, first_y + y - search->place[1]);
        if (bits == 0 || to_row >= search->least) continue;
        const int steps = steps_to_nearest(bits, x);
        const Real square = to_row + squared(search, 2, steps);
        if (square >= search->least) continue;
        search->least = square;
        search->offset[0] = abs(z - search->place[0]);
        search->offset[1] = abs(first_y + y - search->place[1]);
        search->offset[2] = steps;
      }
    }
  }
}

// Threads first all go down to a leaf, and then search their leaves together.
FUNCTION void search_tree(Search* search, GLOBAL const PatchNode* RESTRICT nodes, uint root,
                          GLOBAL const uchar* RESTRICT patches) {
  uint waiting[DEEPEST_TREE];
  Real waiting_squares[DEEPEST_TREE];
  int count = 0;
  uint index = root;
  Real square = 0;
  PRIVATE_FOR (;;) {
    PRIVATE_WHILE (square >= search->least ? count > 0 : nodes[index].second_child != 0) {
      if (square >= search->least) {
        index = waiting[--count];
        square = waiting_squares[count];
        continue;
      }
      const uint second = nodes[index].second_child;
      const Real to_first = square_to(search, nodes + index + 1),
                 to_second = square_to(search, nodes + second);
      waiting[count] = to_first <= to_second ? second : index + 1;
      waiting_squares[count] = fmax(to_first, to_second);
      count += waiting_squares[count] < search->least;
      index = to_first <= to_second ? index + 1 : second;
      square = fmin(to_first, to_second);
    }
    if (square >= search->least) break;
    search_patch(search, nodes + index, patches + (Index)nodes[index].patch * PATCH_BYTES);
    square = search->least;
  }
}

// The place in its block, as 64 z + 8 y + x, of the point that has `rank` others before it.
FUNCTION int nth_point(GLOBAL const uchar* patch, uint rank) {
  GLOBAL const uint* const words = (GLOBAL const uint*)patch;
  int word = 0;
  PRIVATE_FOR (; rank >= popcount(words[word]); ++word) rank -= popcount(words[word]);
  int bit = 0;
  UNROLLED_FOR (int width = 16; width > 0; width /= 2) {
    if (popcount(words[word] & ((1U << (bit + width)) - 1)) <= rank) bit += width;
  }
  return 32 * word + bit;
}

FUNCTION uint corners_around(GLOBAL const uchar* patch, int point) {
  GLOBAL const ushort* const rows =
      (GLOBAL const ushort*)(patch + ROWS) + point / ROWS * MASK_SIDE + point / SIDE % SIDE;
  const int x = point % SIDE;
  return (rows[0] >> x & 3) | (rows[1] >> x & 3) << 2 | (rows[MASK_SIDE] >> x & 3) << 4 |
         (rows[MASK_SIDE + 1] >> x & 3) << 6;
}

// The leaf under a node that holds the point of this rank, which becomes its rank in the leaf.
FUNCTION uint leaf_holding(GLOBAL const PatchNode* nodes, uint index, uint* rank) {
  PRIVATE_WHILE (nodes[index].second_child != 0) {
    const uint before = nodes[index].patch;
    index = *rank < before ? index + 1 : nodes[index].second_child;
    if (*rank >= before) *rank -= before;
  }
  return index;
}

typedef struct {
  GLOBAL Finding* findings;
  GLOBAL uint* counter;  // It counts on past the capacity.
  uint capacity;
  int y_bits, x_bits;
} Findings;

FUNCTION void report(const Findings* list, int z, int y, int x, ulong weight) {
  const Finding finding = {((ulong)z << list->y_bits | y) << list->x_bits | x,
                           (ulong)group_index() << WEIGHT_BITS | weight};
  const uint place = atomic_add(list->counter, 1);
  if (place < list->capacity) list->findings[place] = finding;
}

KERNEL faltung_masks_distance(GLOBAL const Task* RESTRICT tasks, GLOBAL const PatchNode* RESTRICT nodes,
                              GLOBAL const uchar* RESTRICT patches, GLOBAL const uint* RESTRICT weights,
                              int y_bits, int x_bits, Real dz, Real dy, Real dx, GLOBAL uint* counter,
                              uint capacity, GLOBAL Finding* findings) {
  DECLARE_SHARED(uint, near_weights);
  PRIVATE_FOR (int word = thread_index(); word < 2 * NEAR_OFFSETS; word += THREADS) near_weights[word] = 0;
  synchronize_group();

  const Findings list = {findings, counter, capacity, y_bits, x_bits};
  const Task task = tasks[group_index()];
  // After an overflow the launch is repeated, and so the rest of this one is spared.
  const uint points = peek(counter) > capacity ? 0 : task.points;
  PRIVATE_FOR (uint number = thread_index(); number < points; number += THREADS) {
    uint rank = task.first_point + number;
    GLOBAL const PatchNode* const leaf = nodes + leaf_holding(nodes, task.own_root, &rank);
    GLOBAL const uchar* const patch = patches + (Index)leaf->patch * PATCH_BYTES;
    const int point = nth_point(patch, rank);
    Search search = {{(leaf->low[0] & -SIDE) + point / ROWS, (leaf->low[1] & -SIDE) + point / SIDE % SIDE,
                      (leaf->low[2] & -SIDE) + point % SIDE},
                     {dz, dy, dx},
                     0x1p127f,
                     {0, 0, 0}};
    search_tree(&search, nodes, task.other_root, patches);

    const uint weight = HAS_ELEMENTS ? weights[corners_around(patch, point)] : 1;
    const int z = search.offset[0], y = search.offset[1], x = search.offset[2];
    if ((z | y | x) < SIDE) {
      uint before;
      ADD_WIDE(near_weights + 2 * (z * ROWS + y * SIDE + x), weight, before);
    } else {
      report(&list, z, y, x, weight);
    }
  }
  synchronize_group();

  PRIVATE_FOR (int offset = thread_index(); offset < NEAR_OFFSETS; offset += THREADS) {
    const ulong weight = (ulong)near_weights[2 * offset + 1] << 32 | near_weights[2 * offset];
    if (weight != 0) report(&list, offset / ROWS, offset / SIDE % SIDE, offset % SIDE, weight);
  }
}
