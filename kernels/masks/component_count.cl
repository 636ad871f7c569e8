// Counts the starts before each word. A thread sums CHUNK words, the host turns the sums into running ones,
// and a second launch hands those down.
// Takes: CHUNK.

#include "masks/parts/run_words.cl"

KERNEL faltung_masks_component_count(int are_summed, GLOBAL Word* words, uint count, GLOBAL uint* sums) {
  const uint chunk = item_index();
  if (chunk >= CEIL_DIV(count, CHUNK)) return;
  const uint end = min((chunk + 1) * CHUNK, count);
  uint sum = are_summed ? sums[chunk] : 0;
  for (uint index = chunk * CHUNK; index < end; ++index) {
    if (are_summed) words[index].before = sum;
    sum += popcount(words[index].starts);
  }
  sums[chunk] = sum;
}
