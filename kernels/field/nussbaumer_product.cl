// Schoolbook products of polynomials modulo z^r + 1, for r from 8 to 8 THREADS. Each thread sums eight
// neighbouring terms, from eight terms of `a` at a time.

#include "arith/signed_residue.cl"

typedef struct {
  Index a, b;  // In words.
  Index terms;
  int ring_bits;
  uint factor;  // 2^64, which makes up for two reductions.
} Products;

// Runs of eight lie nine apart, so that threads meet in no bank.
#define PITCH 9

FUNCTION int padded(int index) { return index / 8 * PITCH + index % 8; }

KERNEL faltung_field_nussbaumer_product(GLOBAL uint* RESTRICT a, GLOBAL const uint* RESTRICT b,
                                        const Products products, const Field field) {
  DECLARE_SHARED(int, left);
  SHARED int* const right = left + PITCH * THREADS;
  const int thread = (int)thread_index();
  const Index begin = (Index)group_index() * (8 * THREADS);
  a += products.a + begin;
  b += products.b + begin;
  UNROLLED_FOR (int i = 0; i < 8; ++i) {
    const int index = i * THREADS + thread;
    const int present = begin + index < products.terms ? index : 0;
    left[padded(index)] = centred(a[present], field);
    right[padded(index)] = centred(b[present], field);
  }
  synchronize_group_globally();

  const int runs = 1 << (products.ring_bits - 3);
  const int own = thread & (runs - 1);
  uint sums[8];
  int window[16];
  UNROLLED_FOR (int i = 0; i < 8; ++i) {
    sums[i] = 0;
    window[i] = right[thread * PITCH + i];
  }
  ROLLED_FOR (int run = 0; run < runs; ++run) {
    SHARED const int* const factors = left + (thread - own + run) * PITCH;
    SHARED const int* const earlier = right + (thread - own + ((own - run - 1) & (runs - 1))) * PITCH;
    UNROLLED_FOR (int i = 0; i < 8; ++i) {
      window[8 + i] = window[i];
      window[i] = run < own ? earlier[i] : -earlier[i];
    }
    UNROLLED_FOR (int i = 0; i < 8; ++i) {
      long sum = 0;
      UNROLLED_FOR (int j = 0; j < 8; ++j) sum += (long)factors[j] * window[8 + i - j];
      sums[i] = plus(sums[i], reduced_signed(sum, field), field);
    }
  }

  synchronize_group();
  UNROLLED_FOR (int i = 0; i < 8; ++i) left[thread * PITCH + i] = (int)times(sums[i], products.factor, field);
  synchronize_group();
  UNROLLED_FOR (int i = 0; i < 8; ++i) {
    const int index = i * THREADS + thread;
    if (begin + index < products.terms) a[index] = (uint)left[padded(index)];
  }
}
