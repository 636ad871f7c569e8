// Writes each voxel's number. Neighbouring threads take neighbouring voxels, ROUNDS times over.
// Takes: ROUNDS.

#include "masks/parts/run_words.cl"

KERNEL faltung_masks_component_paint(Grid grid, GLOBAL const Word* RESTRICT words,
                                     GLOBAL const Run* RESTRICT runs, int ignored_number,
                                     GLOBAL int* RESTRICT numbers) {
  const uint first = group_index() * (ROUNDS * THREADS) + thread_index();
  const uint voxels = grid.depth * grid.height * grid.width;
  UNROLLED_FOR (uint round = 0; round < ROUNDS; ++round) {
    const uint voxel = min(first + round * THREADS, voxels - 1);
    const uint x = voxel % grid.width, bit = x % 32;
    const Word word = words[voxel / grid.width * grid.row_words + x / 32];
    int number = (word.ignored >> bit & 1) != 0 ? ignored_number : 0;
    if ((word.set >> bit & 1) != 0) number = runs[starts_through(word, bit) - 1].parent;
    if (first + round * THREADS < voxels) numbers[voxel] = number;
  }
}
