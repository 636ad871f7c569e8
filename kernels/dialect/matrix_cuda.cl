// The products of dialect/matrix.cl on tensor cores.
// Takes: MATRICES.

FUNCTION int supplied_part(int i) { return thread_index() % 4; }

FUNCTION uint max_over_team(uint value) { return __reduce_max_sync(~0U, value); }
FUNCTION uint or_over_team(uint bits) { return __reduce_or_sync(~0U, bits); }
FUNCTION uint min_over_team(uint value) { return __reduce_min_sync(~0U, value); }

FUNCTION uint or_over_parts(uint bits) {
  bits |= __shfl_xor_sync(~0U, bits, 1);
  return bits | __shfl_xor_sync(~0U, bits, 2);
}

// An operand takes registers side by side. A word that stands in two places is copied anew for each product,
// unless the compiler cannot tell that they are equal. A launch has only one row of groups.
FUNCTION uint distinct_copy(uint word) { return word * gridDim.y; }

FUNCTION uint to_half_pair(float first, float second) {
  uint word;
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(first), "f"(second));
  return word;
}

FUNCTION float half_of_pair(uint word, int index) {
  ushort first, second;
  asm("mov.b32 {%0, %1}, %2;" : "=h"(first), "=h"(second) : "r"(word));
  return half_bits_to_float(index == 0 ? first : second);
}

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)

#define SUMS_1 "%0, %1, %2, %3"
#define SUMS_2 SUMS_1 ", %4, %5, %6, %7"
#define SUMS_3 SUMS_2 ", %8, %9, %10, %11"
#define SUMS_4 SUMS_3 ", %12, %13, %14, %15"
#define SUMS_5 SUMS_4 ", %16, %17, %18, %19"
#define SUMS_6 SUMS_5 ", %20, %21, %22, %23"
#define SUMS_7 SUMS_6 ", %24, %25, %26, %27"
#define FOUR_SUMS(i) "+f"(all[i]), "+f"(all[i + 1]), "+f"(all[i + 2]), "+f"(all[i + 3])

FUNCTION bool any_in_step(bool condition) { return __syncthreads_or(condition); }
FUNCTION void publish_matrices() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

FUNCTION void settle(RowSlice* upper, RowSlice* lower) {
  asm volatile("" : "+r"(upper->words[0]), "+r"(lower->words[0]));
}

// The zeros cost nothing, and give each product registers of its own. CUDA 13.0's assembler takes successive
// products in the same registers for equal, and drops what is computed from the later ones.
FUNCTION void open_products(float* sums) {
  UNROLLED_FOR (int i = 0; i < 4 * MATRICES; ++i) {
    sums[i] = 0;
    asm volatile("" : "+f"(sums[i]));
  }
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

FUNCTION void multiply_two_slices(float* sums, bool adds, const RowSlice* upper, const RowSlice* lower,
                                  const uint* right, int slice) {
  // A descriptor has the address and the steps to the next slice and matrix, in units of 16 bytes. Made from
  // a pointer, it would take each thread's registers and two more instructions.
  float all[28];
  UNROLLED_FOR (int i = 0; i < 28; ++i) all[i] = i < 4 * MATRICES ? sums[i] : 0;
  asm volatile(
      "{.reg .pred adds; .reg .b32 address; .reg .b64 right; setp.ne.b32 adds, %33, 0;"
      "mov.u32 address, all_shared_memory; bfe.u32 address, address, 4, 14; add.u32 address, address, %32;"
      "mov.b64 right, {address, %35}; wgmma.mma_async.sync.aligned.m64n%34k16.f32.f16.f16 {" JOIN(
          SUMS_, MATRICES) "}, {%28, %29, %30, %31}, right, adds, 1, 1, 0;}"
      : FOUR_SUMS(0), FOUR_SUMS(4), FOUR_SUMS(8), FOUR_SUMS(12), FOUR_SUMS(16), FOUR_SUMS(20), FOUR_SUMS(24)
      : "r"(upper[0].words[0]), "r"(lower[0].words[0]), "r"(upper[1].words[0]), "r"(lower[1].words[0]),
        "r"(slice * SLICE_WORDS / 4 + (SLICE_WORDS / 4 << 16)), "r"((int)adds), "n"(8 * MATRICES),
        "n"(TEAM / 4));
  UNROLLED_FOR (int i = 0; i < 4 * MATRICES; ++i) sums[i] = all[i];
}

FUNCTION void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

FUNCTION void await_products(float* sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  UNROLLED_FOR (int i = 0; i < 4 * MATRICES; ++i) asm volatile("" : "+f"(sums[i]));
}

#else

FUNCTION bool any_in_step(bool condition) { return condition; }
FUNCTION void publish_matrices() {}
FUNCTION void settle(RowSlice* upper, RowSlice* lower) {}
FUNCTION void open_products(float* sums) {}

FUNCTION void multiply_two_slices(float* sums, bool adds, const RowSlice* upper, const RowSlice* lower,
                                  const uint* right, int slice) {
  UNROLLED_FOR (int i = 0; i < 4 * MATRICES; ++i) sums[i] = adds ? sums[i] : 0;
  UNROLLED_FOR (int matrix = 0; matrix < MATRICES; ++matrix) {
    float* const own = sums + 4 * matrix;
    const uint* const words = right + slice * SLICE_WORDS + matrix * TEAM + thread_index() % TEAM;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(own[0]), "+f"(own[1]), "+f"(own[2]), "+f"(own[3])
        : "r"(upper[0].words[0]), "r"(lower[0].words[0]), "r"(upper[1].words[0]), "r"(lower[1].words[0]),
          "r"(words[0]), "r"(words[SLICE_WORDS]));
  }
}

FUNCTION void close_products() {}
FUNCTION void await_products(float* sums) {}

#endif
