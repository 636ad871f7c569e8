// Products of small float16 matrices, summed in float32. A team of 32 threads multiplies a left matrix of 16
// rows by MATRICES right ones of 8 columns, which lie at the start of shared memory. The inner axis comes in
// slices of four parts, and a part is a word with two numbers. Of each product, thread 4 g + t gets the
// columns 2 t and 2 t + 1 of the upper row g and of the lower row g + 8.
//
// On tensor cores that thread supplies part t of those rows. Elsewhere it supplies all four parts, so the
// same code runs, slowly, with no exchange between threads. On sm_90 a group is four teams, which multiply in
// step.
// Takes: MATRICES.

#define TEAM 32
// A slice of the right matrices has a word for each matrix, column and part, in that order.
#define SLICE_WORDS (MATRICES * TEAM)

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define OWN_PARTS 1
#define SHARERS TEAM
#else
#define OWN_PARTS 4
#define SHARERS 1
#endif

typedef struct {
  uint words[OWN_PARTS];
} RowSlice;

#ifdef __CUDACC_RTC__
FUNCTION uint as_uint(float value) { return __float_as_uint(value); }
FUNCTION float as_float(uint bits) { return __uint_as_float(bits); }
#endif

#if OWN_PARTS == 1
#include "dialect/matrix_cuda.cl"
#else
#include "dialect/matrix_model.cl"
#endif
