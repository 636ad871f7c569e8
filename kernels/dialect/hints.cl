// Hints for NVIDIA's compiler and caches, which change no result.

#if defined(__CUDACC_RTC__) || defined(ON_NVIDIA)

// Hides where a value came from, so that the compiler neither rewrites its sums nor keeps those of its
// source.
FUNCTION uint opaque(uint value) {
  asm("" : "+r"(value));
  return value;
}

// Loads what will not be read again, and so may leave the caches first.
#define DEFINE_LOAD_ONCE(Part, type, kind)                                                      \
  FUNCTION PAIR_OF(Part) load_once(GLOBAL const PAIR_OF(Part) * address) {                      \
    Part x, y;                                                                                  \
    asm volatile("ld.global.cs.v2." type " {%0, %1}, [%2];" : kind(x), kind(y) : "l"(address)); \
    PAIR_OF(Part) pair;                                                                         \
    pair.x = x;                                                                                 \
    pair.y = y;                                                                                 \
    return pair;                                                                                \
  }
DEFINE_LOAD_ONCE(uint, "u32", "=r")
DEFINE_LOAD_ONCE(ulong, "u64", "=l")
DEFINE_LOAD_ONCE(double, "f64", "=d")

FUNCTION QUAD_OF(uint) load_once(GLOBAL const QUAD_OF(uint) * address) {
  uint x, y, z, w;
  asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"(address));
  const QUAD_OF(uint) quad = {x, y, z, w};
  return quad;
}

#else

#define opaque(value) (value)
#define load_once(address) (*(address))

#endif
