// Sets words to zero.

KERNEL faltung_masks_clear(GLOBAL uint* words, Index count) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index < count) words[index] = 0;
}
