// Some threads of a group meet at a gate: `threads` of them wait until all are there. Gates are numbered from
// 1. They only shape the timing, so where there are none they do nothing.

FUNCTION void wait_at_gate(uint gate, int threads) {
#ifdef __CUDACC_RTC__
  asm volatile("bar.sync %0, %1;" ::"r"(gate), "r"(threads) : "memory");
#endif
}

// Keeps the compiler from starting work on a value before a gate.
#ifdef __CUDACC_RTC__
FUNCTION float held_back(float value) {
  asm volatile("" : "+f"(value));
  return value;
}

FUNCTION uint held_back(uint value) {
  asm volatile("" : "+r"(value));
  return value;
}

FUNCTION double held_back(double value) {
  asm volatile("" : "+d"(value));
  return value;
}
#else
#define held_back(value) (value)
#endif
