// Kernels cut into equal boxes of taps. As in src/ops/convolve/gpu/pieces.hpp.

typedef struct {
  uint kernel_extents[3], extents[3], counts[3];  // Along z, y and x.
  uint pitch;                                     // From one piece to the next.
} Pieces;

FUNCTION uint volume_of(const uint* extents) { return extents[0] * extents[1] * extents[2]; }

// Where a piece's tap lies among its kernel's, or -1 if it is padding.
FUNCTION int tap_of(const Pieces* pieces, uint piece, uint within) {
  uint index = 0;
  uint step = 1;
  bool exists = true;
  UNROLLED_FOR (int axis = 2; axis >= 0; --axis) {
    const uint place = piece % pieces->counts[axis] * pieces->extents[axis] + within % pieces->extents[axis];
    piece /= pieces->counts[axis];
    within /= pieces->extents[axis];
    exists &= place < pieces->kernel_extents[axis];
    index += place * step;
    step *= pieces->kernel_extents[axis];
  }
  return exists && within == 0 ? (int)index : -1;
}
