// Kernels are OpenCL C 1.2 with overloading. This folder maps that to each compiler, and is the only place
// for #if. The host defines THREADS, SHARED_BYTES, RESIDENT_GROUPS, STARTS_EARLY and what each file lists
// after "Takes:".

#define JOIN_EXPANDED(first, second) first##second
#define JOIN(first, second) JOIN_EXPANDED(first, second)
#define KEEP_ROLLED _Pragma("unroll 1")
#define ROLLED_FOR KEEP_ROLLED for
#define ALWAYS_UNROLLED_FOR _Pragma("unroll") for

// Unrolling keeps arrays in a GPU's registers. A CPU has too few anyway, and compiles ten times as long.
#ifdef ON_A_CPU
#define UNROLLED_FOR ROLLED_FOR
#else
#define UNROLLED_FOR ALWAYS_UNROLLED_FOR
#endif

// Ends a group early. What follows must be harmless for it: PoCL 3.1 miscompiles a return before a barrier.
#ifdef ON_A_CPU
#define MAY_LEAVE_IF(condition)
#else
#define MAY_LEAVE_IF(condition) \
  if (condition) return
#endif

// PoCL copies all that follows a barrier which may be skipped, and a few such make it compile for hours. So a
// CPU does the work anyway, and goes through each loop with a barrier at least once. That must be harmless.
#ifdef ON_A_CPU
#define MAY_SKIP_UNLESS(condition)
#define BARRIER_ROUNDS(count) max((int)(count), 1)
#else
#define MAY_SKIP_UNLESS(condition) if (condition)
#define BARRIER_ROUNDS(count) (int)(count)
#endif

// A GPU's groups may take several turns. A CPU is given a group for each, which spares PoCL a loop of
// barriers.
#ifdef ON_A_CPU
#define TAKES_TURNS 0
#else
#define TAKES_TURNS 1
#endif

#ifdef __CUDACC_RTC__
#include "dialect/cuda.cl"
#else
#include "dialect/opencl.cl"
#endif

// A kernel that STARTS_EARLY waits for the one before it, which may let it in as soon as all its groups run.
// That hides most of the cost of its launch. Only a FIXED table, which no queued work writes, may be read
// before the wait.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
FUNCTION void admit_next_kernel() { asm volatile("griddepcontrol.launch_dependents;"); }
FUNCTION void await_earlier_kernel() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
#else
FUNCTION void admit_next_kernel() {}
FUNCTION void await_earlier_kernel() {}
#endif

#include "dialect/gates.cl"

typedef long Index;

// The bits of a float that is not negative, raised to those of another's magnitude. NaN beats every number.
FUNCTION uint raised_magnitude(uint bits, uint other) {
#ifdef HAS_NAN_MAXIMUM
  asm("{.reg .f32 a, b; mov.b32 a, %0; mov.b32 b, %1; abs.f32 b, b; max.NaN.f32 a, a, b; mov.b32 %0, a;}"
      : "+r"(bits)
      : "r"(other));
  return bits;
#else
  return max(bits, other & 0x7fffffffU);
#endif
}

// For constant expressions, where min and max are not allowed.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(value, divisor) (((value) + (divisor)-1) / (divisor))
