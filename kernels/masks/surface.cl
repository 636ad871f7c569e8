// A group reads one block of both operands and the voxels around it, and writes a patch for each surface.
// Takes: HAS_ELEMENTS, HAS_IGNORED, SET_SLOTS.

#include "dialect/private_loops.cl"
#include "masks/parts/pair.cl"
#include "masks/parts/patch.cl"

#define HALO (SIDE + 2)
#define PLANE (HALO * HALO)
#define VOXELS (HALO * PLANE)
#define ROUNDS CEIL_DIV(VOXELS, THREADS)

// What a voxel holds in place of the surface of its mask.
#define NO_SURFACE (~0U)
#define IGNORED (~1U)

typedef struct {
  Index z, y, x;
} Point;

typedef struct {
  long label, surface;
} Member;

typedef struct {
  uint voxels[2][VOXELS];
  uint set[SET_SLOTS], found[SET_SLOTS];
  uint mixed_sides, found_count, first_patch;
} Block;

// `least` is the first member's label.
FUNCTION uint surface_of(long label, GLOBAL const Member* members, uint count, long least) {
  if (count == 0 || label < least) return NO_SURFACE;
  // Labels are often 1, 2, 3 and so on.
  uint low = (uint)LESSER((ulong)label - (ulong)least, (ulong)count - 1);
  if (members[low].label > label) {
    uint high = low;
    PRIVATE_FOR (low = 0; high - low > 1;) {
      const uint middle = (low + high) / 2;
      if (members[middle].label <= label)
        low = middle;
      else
        high = middle;
    }
  }
  return members[low].label == label ? (uint)members[low].surface : NO_SURFACE;
}

// The voxels that the block's points stand for, or lie between, start here along each axis of the halo.
#define FIRST_OWN (HAS_ELEMENTS ? 0 : 1)
#define OWN (SIDE + 1 - FIRST_OWN)

// Whether no own voxel just before this one is of its mask. Each mask in the block has one or a few such.
FUNCTION bool leads_its_mask(SHARED const uint* voxels, uint z, uint y, uint x) {
  SHARED const uint* const voxel = voxels + z * PLANE + y * HALO + x;
  return *voxel < IGNORED && !(x > FIRST_OWN && voxel[-1] == *voxel) &&
         !(y > FIRST_OWN && voxel[-HALO] == *voxel) && !(z > FIRST_OWN && voxel[-PLANE] == *voxel);
}

FUNCTION void note_surface(SHARED Block* block, uint surface) {
  uint held = surface + 1;
  PRIVATE_FOR (uint slot = surface * 0x9e3779b9U >> 16; held != NO_SURFACE && held != surface; ++slot) {
    held = atomic_cmpxchg(block->set + slot % SET_SLOTS, NO_SURFACE, surface);
  }
  if (held == NO_SURFACE) block->found[atomic_add(&block->found_count, 1)] = surface;
}

FUNCTION uint bits_of(SHARED const uint* row, uint surface) {
  uint bits = 0;
  UNROLLED_FOR (int x = 0; x < HALO; ++x) bits |= (uint)(row[x] == surface) << x;
  return bits;
}

FUNCTION uint ignored_in(SHARED const uint* row) { return HAS_IGNORED ? bits_of(row, IGNORED) : 0; }
FUNCTION uint covered_in(SHARED const uint* row, uint surface) {
  return bits_of(row, surface) | ignored_in(row);
}

FUNCTION uint surface_voxels(SHARED const uint* row, uint surface) {
  const uint own = bits_of(row, surface);
  if (own == 0) return 0;
  const uint covered = own | ignored_in(row);
  const uint inside = covered << 1 & covered >> 1 & covered_in(row - HALO, surface) &
                      covered_in(row + HALO, surface) & covered_in(row - PLANE, surface) &
                      covered_in(row + PLANE, surface);
  return (own & ~inside) >> 1;
}

FUNCTION uint surface_elements(SHARED const uint* row, uint surface) {
  uint some = 0, all = ~0U, unknown = 0;
  UNROLLED_FOR (int corner = 0; corner < 4; ++corner) {
    SHARED const uint* const other = row - corner / 2 * PLANE - corner % 2 * HALO;
    const uint bits = bits_of(other, surface);
    some |= bits;
    all &= bits;
    unknown |= ignored_in(other);
  }
  return (some | some >> 1) & ~(all & all >> 1) & ~(unknown | unknown >> 1);
}

FUNCTION void write_row(GLOBAL uchar* patch, int row, SHARED const uint* voxels, uint surface, int rank) {
  if (row >= ROWS) {
    const int z = (row - ROWS) / MASK_SIDE, y = (row - ROWS) % MASK_SIDE;
    ((GLOBAL ushort*)(patch + ROWS))[row - ROWS] = bits_of(voxels + z * PLANE + y * HALO, surface);
  } else if (row >= (rank == 3 ? ROWS : rank == 2 ? SIDE : 1)) {
    patch[row] = 0;
  } else {
    SHARED const uint* const own = voxels + (row / SIDE + 1) * PLANE + (row % SIDE + 1) * HALO;
    patch[row] = HAS_ELEMENTS ? surface_elements(own, surface) : surface_voxels(own, surface);
  }
}

// `counter` has two words, and counts on past the capacity. The prediction's members come first.
KERNEL faltung_masks_surface(PAIR_PARAMETERS, Point shape, Point blocks, int rank,
                             GLOBAL const Member* RESTRICT members, uint predicted_members,
                             uint actual_members, GLOBAL uint* counter, uint capacity,
                             GLOBAL PatchHead* heads, GLOBAL uchar* patches) {
  DECLARE_SHARED(Block, block);
  DECLARE_PAIR(pair);
  const uint block_row = group_index() / (uint)blocks.x;
  const int first_z = (int)(block_row / (uint)blocks.y) * SIDE - 1;
  const int first_y = (int)(block_row % (uint)blocks.y) * SIDE - 1;
  const int first_x = (int)(group_index() % (uint)blocks.x) * SIDE - 1;
  if (thread_index() == 0) block->mixed_sides = block->found_count = 0;
  // All loads come before the first look-up, so that they are in flight together.
  Voxel predicted[ROUNDS], actual[ROUNDS];
  bool is_inside[ROUNDS];
  UNROLLED_FOR (int round = 0; round < ROUNDS; ++round) {
    const uint at = round * THREADS + thread_index();
    // The array goes on unchanged along the axes that it lacks.
    const uint z = rank < 3 ? 0 : first_z + at / PLANE, y = rank < 2 ? 0 : first_y + at / HALO % HALO;
    const uint x = first_x + at % HALO;
    is_inside[round] = (z < (uint)shape.z) & (y < (uint)shape.y) & (x < (uint)shape.x);
    const Index index = is_inside[round] ? ((ulong)z * (uint)shape.y + y) * (uint)shape.x + x : 0;
    predicted[round] = predicted_at(&pair, index);
    actual[round] = reference_at(&pair, index);
  }
  GLOBAL const Member* const others = members + predicted_members;
  const long least_predicted = predicted_members > 0 ? members->label : 0;
  const long least_actual = actual_members > 0 ? others->label : 0;
  UNROLLED_FOR (int round = 0; round < ROUNDS; ++round) {
    const uint at = round * THREADS + thread_index();
    if (at >= VOXELS) continue;
    const bool counts = is_inside[round] && !actual[round].is_ignored;
    const uint otherwise = is_inside[round] ? IGNORED : NO_SURFACE;
    block->voxels[0][at] =
        counts ? surface_of(predicted[round].label, members, predicted_members, least_predicted) : otherwise;
    block->voxels[1][at] =
        counts ? surface_of(actual[round].label, others, actual_members, least_actual) : otherwise;
  }
  synchronize_group();

  uint mixed = 0;
  UNROLLED_FOR (int first = 0; first < VOXELS; first += THREADS) {
    const int at = min(first + (int)thread_index(), VOXELS - 1);
    mixed |= (block->voxels[0][at] != block->voxels[0][0]) | (block->voxels[1][at] != block->voxels[1][0])
                                                                 << 1;
  }
  if (mixed != 0) atomic_or(&block->mixed_sides, mixed);
  UNROLLED_FOR (int first = 0; first < SET_SLOTS; first += THREADS) {
    if (first + thread_index() < SET_SLOTS) block->set[first + thread_index()] = NO_SURFACE;
  }
  synchronize_group();
  MAY_LEAVE_IF(block->mixed_sides == 0);

  PRIVATE_FOR (uint own = thread_index(); own < OWN * OWN * OWN; own += THREADS) {
    const uint z = FIRST_OWN + own / (OWN * OWN), y = FIRST_OWN + own / OWN % OWN, x = FIRST_OWN + own % OWN;
    UNROLLED_FOR (int side = 0; side < 2; ++side) {
      if ((block->mixed_sides >> side & 1) && leads_its_mask(block->voxels[side], z, y, x))
        note_surface(block, block->voxels[side][z * PLANE + y * HALO + x]);
    }
  }
  synchronize_group();
  if (thread_index() == 0) {
    ADD_WIDE(counter, block->found_count, block->first_patch);
  }
  synchronize_group();

  PRIVATE_FOR (uint item = thread_index(); item < block->found_count * (ROWS + MASK_ROWS); item += THREADS) {
    const uint surface = block->found[item / (ROWS + MASK_ROWS)];
    const uint patch = block->first_patch + item / (ROWS + MASK_ROWS);
    const int row = item % (ROWS + MASK_ROWS);
    if (patch >= capacity) break;
    write_row(patches + (Index)patch * PATCH_BYTES, row, block->voxels[surface & 1], surface, rank);
    if (row == 0) {
      heads[patch].surface = surface;
      heads[patch].block = group_index();
    }
  }
}
