// Writes bytes that came as a launch's argument.
// Takes: WORDS.

typedef struct {
  uint words[WORDS];
} Parcel;

KERNEL faltung_memory_post(GLOBAL uint* destination, const Index first, const uint count,
                           const Parcel parcel) {
  const uint index = group_index() * THREADS + thread_index();
  if (index < count) destination[first + index] = parcel.words[index];
}
