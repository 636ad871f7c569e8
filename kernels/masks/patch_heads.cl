// Counts the points of each patch, and notes the places along each axis that they use.

#include "masks/parts/patch.cl"

KERNEL faltung_masks_patch_heads(GLOBAL PatchHead* heads, GLOBAL const uchar* patches, uint count) {
  const uint patch = group_index() * THREADS + thread_index();
  if (patch >= count) return;
  GLOBAL const uint* const words = (GLOBAL const uint*)(patches + (Index)patch * PATCH_BYTES);
  uint occupied = 0;
  uint points = 0;
  for (int word = 0; word < ROWS / 4; ++word) {
    points += popcount(words[word]);
    for (int row = 4 * word; row < 4 * word + 4; ++row) {
      const uint bits = words[word] >> row % 4 * 8 & 255;
      if (bits != 0) occupied |= 1U << row / SIDE | 0x100U << row % SIDE | bits << 16;
    }
  }
  heads[patch].occupied = occupied;
  heads[patch].points = points;
}
