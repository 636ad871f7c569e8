// A counter through which the groups of one launch hand their stores to others. One thread of a group uses
// it, between barriers. Each call adds one, and the count returns to zero at `period`.

#if __CUDA_ARCH__ >= 700 || ON_NVIDIA >= 70

FUNCTION void count_after_stores(GLOBAL uint* counter, uint period) {
  asm volatile("red.release.gpu.global.inc.u32 [%0], %1;" ::"l"(counter), "r"(period - 1) : "memory");
}

FUNCTION void count_after_waiting(GLOBAL uint* counter, uint least, uint period) {
  uint count;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
  } while (count < least);
  asm volatile("red.global.inc.u32 [%0], %1;" ::"l"(counter), "r"(period - 1) : "memory");
}

#else

FUNCTION void count_after_stores(GLOBAL uint* counter, uint period) {
  if (atomic_add(counter, 1) == period - 1) atomic_xchg(counter, 0);
}

// Only a CPU's atomic operations order its other accesses, so no other GPU may rely on these.
FUNCTION void count_after_waiting(GLOBAL uint* counter, uint least, uint period) {
  while (peek(counter) < least) continue;
  count_after_stores(counter, period);
}

#endif
