#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
// For a kernel that would take more registers than RESIDENT_GROUPS allows. NVIDIA's assembler ignores the cap
// on them where the group's size is declared.
#ifdef ON_NVIDIA
#define CAPPED_KERNEL __kernel void
#else
#define CAPPED_KERNEL KERNEL
#endif
#define FUNCTION static inline __attribute__((overloadable, always_inline))
// For long arithmetic, whose loops may then unroll on a CPU too. Inlined, it compiles many times as long.
#ifdef ON_A_CPU
#define LONG_FUNCTION static __attribute__((overloadable, noinline))
#else
#define LONG_FUNCTION FUNCTION
#endif
#define GLOBAL __global
#define SHARED __local
#define FIXED restrict
#define RESTRICT restrict
#define TABLE __constant
#define DECLARE_SHARED(Type, name)                                                        \
  __local uint all_shared_memory[CEIL_DIV(SHARED_BYTES, 4)] __attribute__((aligned(32))); \
  __local Type* const name = (__local Type*)all_shared_memory

#define PAIR_OF(Type) JOIN(Type, 2)
#define QUAD_OF(Type) JOIN(Type, 4)

// The remainder tells the compiler the range.
FUNCTION uint thread_index() { return (uint)get_local_id(0) % THREADS; }
FUNCTION uint group_index() { return get_group_id(0); }
FUNCTION uint group_count() { return get_num_groups(0); }
FUNCTION void synchronize_group() { barrier(CLK_LOCAL_MEM_FENCE); }
FUNCTION void synchronize_group_globally() { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// A word that other threads change by atomic operations. OpenCL 1.2 has no atomic load, but GPUs' loads are.
#ifdef ON_A_CPU
FUNCTION uint peek(GLOBAL uint* word) { return atomic_add(word, 0); }
#else
FUNCTION uint peek(GLOBAL uint* word) { return *(volatile GLOBAL uint*)word; }
#endif

// Only for a word that says by itself whether it is new.
FUNCTION long peek(GLOBAL long* word) { return *(volatile GLOBAL long*)word; }
FUNCTION void post(GLOBAL long* word, long value) { *(volatile GLOBAL long*)word = value; }

#ifdef ON_NVIDIA
FUNCTION ulong multiply_add(uint a, uint b, ulong sum) {
  uint low = sum, high = sum >> 32;
  asm("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;" : "+r"(low), "+r"(high) : "r"(a), "r"(b));
  asm("mov.b64 %0, {%1, %2};" : "=l"(sum) : "r"(low), "r"(high));
  return sum;
}
#else
FUNCTION ulong multiply_add(uint a, uint b, ulong sum) { return (ulong)a * b + sum; }
#endif

#if ON_NVIDIA >= 80
#define HAS_NAN_MAXIMUM
#endif

FUNCTION float quick_divide(float a, float b) { return a / b; }

// OpenCL 1.2 has no shuffles, so each thread is a warp of its own.
#define WARP 1
FUNCTION void synchronize_warp() {}
FUNCTION uint sum_over_warp(uint value) { return value; }

// Half to even, saturating, and 0 for NaN.
FUNCTION int round_to_int(float value) { return value == value ? convert_int_sat_rte(value) : 0; }

FUNCTION float half_bits_to_float(ushort bits) { return vload_half(0, (const half*)&bits); }

FUNCTION ushort to_half_bits(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

FUNCTION double quick_divide(double a, double b) { return a / b; }

FUNCTION int round_to_int(double value) { return value == value ? convert_int_sat_rte(value) : 0; }

FUNCTION ushort to_half_bits(double value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#endif

#if defined(__IMAGE_SUPPORT__) && defined(INPUT_BITS_TYPE)
#define TEXTURE __read_only image1d_buffer_t

FUNCTION uint4 fetch_channels(TEXTURE texture, int index) { return read_imageui(texture, index); }
FUNCTION float4 fetch_fractions(TEXTURE texture, int index) { return read_imagef(texture, index); }

// An element of 8 bytes takes four channels.
FUNCTION ulong join_channels(uint4 texel) {
  return (ulong)(texel.w << 16 | texel.z) << 32 | texel.y << 16 | texel.x;
}
#endif
