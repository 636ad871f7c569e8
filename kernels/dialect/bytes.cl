// Conversions of four bytes in a word. Plain code for these runs on CUDA's slow converter twice, and takes as
// many instructions as a 3 x 3 kernel's products.

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 720

// Under the exponent of 2^23, a mantissa counts in ones.
FUNCTION float byte_to_float(uint word, int index) {
  return __uint_as_float(__byte_perm(word, 0x4b000000, 0x7650 + index)) - 8388608.0f;
}

// The first is the lowest byte.
FUNCTION uint saturated_bytes(int first, int second, int third, int fourth) {
  uint word;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(fourth), "r"(third));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(second), "r"(first));
  return word;
}

#else

FUNCTION float byte_to_float(uint word, int index) { return (float)(word >> 8 * index & 255); }

FUNCTION uint saturated_byte(int value) { return (uint)min(max(value, 0), 255); }

FUNCTION uint saturated_bytes(int first, int second, int third, int fourth) {
  return saturated_byte(first) | saturated_byte(second) << 8 | saturated_byte(third) << 16 |
         saturated_byte(fourth) << 24;
}

#endif
