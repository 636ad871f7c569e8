// Adds each thread's value to a word of shared memory, with one atomic operation for each warp.
FUNCTION void add_up(SHARED uint* total, uint value) {
  const uint sum = sum_over_warp(value);
  if (thread_index() % WARP == 0 && sum != 0) atomic_add(total, sum);
}

// Raises a word of shared memory to each thread's value.
FUNCTION void raise_to(SHARED uint* word, uint value) { atomic_max(word, value); }
