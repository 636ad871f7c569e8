// For an entry none of whose unrolled loops holds a barrier. PoCL puts barriers of its own into each loop
// that all threads go through alike, and then copies all that follows one which may be skipped. A condition
// that it cannot see through keeps them out. PRIVATE_FOR and PRIVATE_WHILE do so in a rolled loop.
#ifdef ON_A_CPU
#define PRIVATE_LOOP \
  if (get_local_id(1) == 0) KEEP_ROLLED
#undef UNROLLED_FOR
#define UNROLLED_FOR PRIVATE_FOR
#else
#define PRIVATE_LOOP KEEP_ROLLED
#endif
#define PRIVATE_FOR PRIVATE_LOOP for
#define PRIVATE_WHILE PRIVATE_LOOP while
