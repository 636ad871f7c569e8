// Kernels are OpenCL C 1.2 with overloading. This folder maps that to each compiler, and is the only place
// for #if. The host defines THREADS, SHARED_BYTES, RESIDENT_GROUPS and the entry's own constants before it.

#define JOIN_EXPANDED(first, second) first##second
#define JOIN(first, second) JOIN_EXPANDED(first, second)
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")

#ifdef __CUDACC_RTC__
#include "dialect/cuda.cl"
#else
#include "dialect/opencl.cl"
#endif

typedef long Index;

// For constant expressions, where min and max are not allowed.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(value, divisor) (((value) + (divisor) - 1) / (divisor))
