// Keeps the slabs coming. The steps take turns in two buffers. If the samples ARE_COPIED, the next step is on
// its way to the other buffer, and otherwise it waits in registers.
// Takes: ARE_COPIED.

#include "dialect/hints.cl"
#include "convolve/march/slab.cl"
#include "convolve/tensor/slab_copy.cl"

#define BUFFER_LENGTH (BLOCK_DEPTH * PLANE_PITCH)

typedef struct {
  Inlet inlet;
  SHARED Real* buffers;
  int steps;
  uint copies;
  uint first_inner_step, inner_steps;  // Those that reach neither before nor past the image.
  Fetched fetched[BLOCK_DEPTH];
} Feed;

FUNCTION SHARED Real* buffer_of(const Feed* feed, uint step) {
  return feed->buffers + step % 2 * BUFFER_LENGTH;
}

FUNCTION void request_step(Feed* feed, int step) {
  UNROLLED_FOR (int z = 0; z < BLOCK_DEPTH; ++z) {
    if (step >= feed->steps) continue;
    if (ARE_COPIED)
      start_copying_slab(buffer_of(feed, step) + z * PLANE_PITCH, &feed->inlet, step * STRIDE + z,
                         feed->copies);
    if (!ARE_COPIED) fetch_slab(feed->fetched + z, &feed->inlet, step * STRIDE + z);
  }
}

// The slab of an image is STRIDE rows high, since its tile is one team high.
FUNCTION void find_inner_steps(Feed* feed, bool pads) {
  const Interior interior = *feed->inlet.interior;
  const int start = IS_VOLUME ? interior.first_plane : interior.area.top;
  const int end = start + (IS_VOLUME ? interior.planes : interior.area.height);
  feed->first_inner_step = opaque(pads ? CEIL_DIV(start, STRIDE) : 0);
  feed->inner_steps = opaque(pads ? max(end / STRIDE - CEIL_DIV(start, STRIDE), 0) : feed->steps);
}

// For a march that covers `length` rows or planes of samples. Its inlet must be open.
FUNCTION void start_feed(Feed* feed, SHARED Real* buffers, int length, bool pads, Real fill) {
  feed->buffers = buffers;
  feed->steps = CEIL_DIV(length, STRIDE);
  const Real fills[4] = {fill, fill, fill, fill};
  PRIVATE_FOR (int quad = thread_index(); ARE_COPIED && pads && quad < 2 * BUFFER_LENGTH / 4; quad += THREADS)
    ((SHARED RealQuad*)buffers)[quad] = quad_of(fills);
  synchronize_group();
  feed->copies = opaque(choose_copies(&feed->inlet, pads));
  request_step(feed, 0);
  find_inner_steps(feed, pads);
}

// The step's buffer is whole after the next barrier, and the following step may then be requested.
FUNCTION void receive_step(const Feed* feed, int step, bool pads, Real fill) {
  const bool is_inner = step - feed->first_inner_step < feed->inner_steps;
  if (ARE_COPIED) await_copies();
  UNROLLED_FOR (int z = 0; z < BLOCK_DEPTH; ++z) {
    SHARED Real* const slab = buffer_of(feed, step) + z * PLANE_PITCH;
    if (ARE_COPIED && pads && !is_inner) pad_copied_slab(slab, &feed->inlet, step * STRIDE + z, fill);
    if (!ARE_COPIED) put_slab(slab, feed->fetched + z, &feed->inlet, step * STRIDE + z, pads, fill);
  }
}
