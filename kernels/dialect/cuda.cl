// An entry need not use every function that it includes.
#pragma nv_diag_suppress 177

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define char signed char

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, RESIDENT_GROUPS) void
#define CAPPED_KERNEL KERNEL
#define FUNCTION __device__ __forceinline__
#define LONG_FUNCTION FUNCTION
#define GLOBAL
#define SHARED
#define FIXED __restrict__
// The compiler may move a load through a restricted pointer ahead of `await_earlier_kernel`.
#if STARTS_EARLY && __CUDA_ARCH__ >= 900
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif
#define TABLE static __device__ const
#define DECLARE_SHARED(Type, name)                           \
  extern __shared__ __align__(16) uchar all_shared_memory[]; \
  Type* const name = (Type*)all_shared_memory

template <class T>
struct __align__(2 * sizeof(T)) PairOf {
  T x, y;
};
template <class T>
struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) QuadOf {
  T x, y, z, w;
};
#define PAIR_OF(Type) PairOf<Type>
#define QUAD_OF(Type) QuadOf<Type>

#define NAN __int_as_float(0x7fc00000)

FUNCTION uint thread_index() { return threadIdx.x % THREADS; }
FUNCTION uint group_index() { return blockIdx.x; }
FUNCTION uint group_count() { return gridDim.x; }
FUNCTION void synchronize_group() { __syncthreads(); }
FUNCTION void synchronize_group_globally() { __syncthreads(); }
FUNCTION uint atomic_or(uint* word, uint bits) { return atomicOr(word, bits); }
FUNCTION uint atomic_add(uint* word, uint value) { return atomicAdd(word, value); }
FUNCTION uint atomic_min(uint* word, uint value) { return atomicMin(word, value); }
FUNCTION void atomic_max(uint* word, uint value) { atomicMax(word, value); }
FUNCTION uint atomic_xchg(uint* word, uint value) { return atomicExch(word, value); }
FUNCTION uint atomic_cmpxchg(uint* word, uint expected, uint value) {
  return atomicCAS(word, expected, value);
}
FUNCTION uint peek(const uint* word) { return *(const volatile uint*)word; }
FUNCTION long peek(const long* word) { return *(const volatile long*)word; }
FUNCTION void post(long* word, long value) { *(volatile long*)word = value; }
FUNCTION uint popcount(uint bits) { return __popc(bits); }
FUNCTION uint clz(uint bits) { return __clz(bits); }
FUNCTION uint mul_hi(uint a, uint b) { return __umulhi(a, b); }
FUNCTION ulong mul_hi(ulong a, ulong b) { return __umul64hi(a, b); }

// The assembler makes one instruction of this pair. Plain code becomes a product and two additions.
FUNCTION ulong multiply_add(uint a, uint b, ulong sum) {
  uint low = sum, high = sum >> 32;
  asm("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;" : "+r"(low), "+r"(high) : "r"(a), "r"(b));
  asm("mov.b64 %0, {%1, %2};" : "=l"(sum) : "r"(low), "r"(high));
  return sum;
}

#define WARP 32

FUNCTION void synchronize_warp() { __syncwarp(); }

FUNCTION uint sum_over_warp(uint value) {
  UNROLLED_FOR (int lanes = (THREADS < WARP ? THREADS : WARP) / 2; lanes > 0; lanes /= 2)
    value += __shfl_xor_sync(~0U, value, lanes);
  return value;
}

#if __CUDA_ARCH__ >= 800
#define HAS_NAN_MAXIMUM
#endif

FUNCTION float quick_divide(float a, float b) { return __fdividef(a, b); }
FUNCTION double quick_divide(double a, double b) { return a / b; }

// Half to even, saturating, and 0 for NaN.
FUNCTION int round_to_int(float value) { return __float2int_rn(value); }
FUNCTION int round_to_int(double value) { return value == value ? __double2int_rn(value) : 0; }

FUNCTION float half_bits_to_float(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

FUNCTION ushort to_half_bits(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

FUNCTION ushort to_half_bits(double value) {
  ushort bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
  return bits;
}

#define TEXTURE unsigned long long

FUNCTION QuadOf<uint> fetch_channels(TEXTURE texture, int index) {
  QuadOf<uint> texel;
  asm("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];"
      : "=r"(texel.x), "=r"(texel.y), "=r"(texel.z), "=r"(texel.w)
      : "l"(texture), "r"(index));
  return texel;
}

FUNCTION QuadOf<float> fetch_fractions(TEXTURE texture, int index) {
  QuadOf<float> texel;
  asm("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5}];"
      : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
      : "l"(texture), "r"(index));
  return texel;
}

// An element of 8 bytes takes two channels.
FUNCTION ulong join_channels(QuadOf<uint> texel) { return (ulong)texel.y << 32 | texel.x; }
