// Leaves outputs that are in doubt to direct sums.
// Takes: RESUM_X_BITS, RESUM_Y_BITS.

// The tiles of convolve/resum.cl are 2^RESUM_Y_BITS x 2^RESUM_X_BITS. `rows` has a bit for each from y down.
FUNCTION void ask_for_resum(GLOBAL Worklist* list, const TileGrid* grid, Corner corner, int z, int y, int x,
                            uint rows) {
  const uint top = (corner.y + y + 31 - clz(rows & -rows)) >> RESUM_Y_BITS;
  const uint bottom = (corner.y + y + 31 - clz(rows)) >> RESUM_Y_BITS;
  const Request request = {1, 0, 0};
  PRIVATE_FOR (uint row = top; row <= bottom; ++row) {
    enlist(list,
           (uint)corner.item * tiles_in(grid) +
               tile_number(grid, corner.z + z, row, (corner.x + x) >> RESUM_X_BITS),
           request);
  }
}
