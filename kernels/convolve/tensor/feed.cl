// Keeps the slabs coming. The steps take turns in two buffers. If the samples ARE_COPIED, the next step is on
// its way to the other buffer, and otherwise it waits in registers.
// Takes: ARE_COPIED.

#include "convolve/march/slab.cl"
#include "convolve/tensor/slab_copy.cl"

#define BUFFER_LENGTH (BLOCK_DEPTH * PLANE_PITCH)

typedef struct {
  Inlet inlet;
  SHARED Real* buffers;
  int steps;
  Fetched fetched[BLOCK_DEPTH];
} Feed;

FUNCTION SHARED Real* buffer_of(const Feed* feed, uint step) {
  return feed->buffers + step % 2 * BUFFER_LENGTH;
}

FUNCTION void request_step(Feed* feed, int step) {
  UNROLLED_FOR (int z = 0; z < BLOCK_DEPTH; ++z) {
    if (step >= feed->steps) continue;
    if (ARE_COPIED)
      start_copying_slab(buffer_of(feed, step) + z * PLANE_PITCH, &feed->inlet, step * STRIDE + z);
    if (!ARE_COPIED) fetch_slab(feed->fetched + z, &feed->inlet, step * STRIDE + z);
  }
}

// For a march that covers `length` rows or planes of samples. Its inlet must be open.
FUNCTION void start_feed(Feed* feed, SHARED Real* buffers, int length) {
  feed->buffers = buffers;
  feed->steps = CEIL_DIV(length, STRIDE);
  synchronize_group();
  request_step(feed, 0);
}

// The step's buffer is whole after the next barrier, and the following step may then be requested.
FUNCTION void receive_step(const Feed* feed, int step, bool pads, Real fill) {
  if (ARE_COPIED) await_copies();
  UNROLLED_FOR (int z = 0; z < BLOCK_DEPTH; ++z) {
    SHARED Real* const slab = buffer_of(feed, step) + z * PLANE_PITCH;
    if (ARE_COPIED && pads) pad_copied_slab(slab, &feed->inlet, step * STRIDE + z, fill);
    if (!ARE_COPIED) put_slab(slab, feed->fetched + z, &feed->inlet, step * STRIDE + z, pads, fill);
  }
}
