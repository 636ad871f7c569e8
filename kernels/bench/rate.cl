// Repeats one operation on CHAINS values a thread, to measure its rate. OPERATION counts as `Operation` in
// bench/program/rates.hpp. Both arguments are 1, which is hidden so that no compiler shortens the chains.
// Takes: CHAINS, OPERATION, REPEATS, REAL_TYPE, VALUE_TYPE.

typedef VALUE_TYPE Value;

FUNCTION uint step_of(uint value, uint next, uint first, uint second, int repeat) {
  if (OPERATION == 0) return value * next;
  if (OPERATION == 1) return value + next;
  return repeat % 2 == 0 ? value << (first & 31) : value >> (second & 31);
}

// REAL is float32 for the integer operations, so that they compile on any device.
FUNCTION REAL_TYPE step_of(REAL_TYPE value, REAL_TYPE next, REAL_TYPE first, REAL_TYPE second, int repeat) {
  return fma(value, first, second);
}

KERNEL faltung_bench_rate(GLOBAL uint* sums, const int rounds, const uint first, const uint second) {
  Value values[CHAINS];
  UNROLLED_FOR (int i = 0; i < CHAINS; ++i) values[i] = (Value)(2 * (thread_index() + i) + 3);
  ROLLED_FOR (int done = 0; done < rounds; ++done) {
    UNROLLED_FOR (int repeat = 0; repeat < REPEATS; ++repeat) {
      UNROLLED_FOR (int i = 0; i < CHAINS; ++i)
        values[i] = step_of(values[i], values[(i + 1) % CHAINS], (Value)first, (Value)second, repeat);
    }
  }
  uint sum = 0;
  UNROLLED_FOR (int i = 0; i < CHAINS; ++i) sum += (uint)values[i];
  sums[group_index() * THREADS + thread_index()] = sum;
}
