// Copies from global to shared memory that pass no register, so that a thread need not wait for them. Where
// the hardware has none, they are done at once.

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

FUNCTION void start_copy(float* target, const float* source) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"((uint)__cvta_generic_to_shared(target)),
               "l"(source)
               : "memory");
}

FUNCTION void start_copy(QuadOf<float>* target, const QuadOf<float>* source) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)__cvta_generic_to_shared(target)),
               "l"(source)
               : "memory");
}

// Only the thread's own.
FUNCTION void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

#else

FUNCTION void start_copy(SHARED float* target, GLOBAL const float* source) { *target = *source; }
FUNCTION void start_copy(SHARED QUAD_OF(float) * target, GLOBAL const QUAD_OF(float) * source) {
  *target = *source;
}
FUNCTION void await_copies() {}

#endif
