// Hands the pairs that the fft method listed for complex data to the four real terms, each of which has a
// list for convolve/bands.cl. The second and the fourth add their sums to those of the term before. Since
// convolve/resum.cl stores whole tiles of its own, those earlier sums must also exist within its `reach`.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;
#include "dialect/private_loops.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/tile_pair.cl"
#include "convolve/checks/level.cl"
#include "convolve/checks/worklist.cl"
#include "convolve/checks/criteria.cl"
#include "convolve/checks/verdict.cl"
#include "convolve/checks/report.cl"

FUNCTION void enlist_twice(GLOBAL Worklist* one, GLOBAL Worklist* other, uint item, uint reasons) {
  const Request request = {reasons | IS_HARD, 0, 0};
  enlist(one, item, request);
  enlist(other, item, request);
}

KERNEL faltung_convolve_hand_over(GLOBAL Worklist* listed, GLOBAL Worklist* first, GLOBAL Worklist* second,
                                  GLOBAL Worklist* third, GLOBAL Worklist* fourth, const TileGrid grid,
                                  const int reach_y, const int reach_x) {
  const uint pairs = (tiles_in(&grid) + 1) / 2;
  const uint own = group_index() * THREADS + thread_index();
  if (own == 0)
    first->brightest = second->brightest = third->brightest = fourth->brightest = listed->brightest;
  // Both parts of each item are listed, so one stands for the first tile of the pair and one for the second.
  PRIVATE_FOR (uint index = own; index < listed->length; index += group_count() * THREADS) {
    const uint queued = entry_at(listed, index)->queued;
    const uint reasons = entry_at(listed, queued)->request.reasons;
    const uint start = queued / pairs / 2 * pairs;
    const uint tile = min(queued % pairs * 2 + queued / pairs % 2, tiles_in(&grid) - 1);
    enlist_twice(first, third, start + tile / 2, reasons);
    enlist_twice(second, fourth, start + tile / 2, reasons);
    const int x = tile % grid.tiles[2];
    const int z = tile / grid.tiles[2] % grid.tiles[0];
    const int y = tile / grid.tiles[2] / grid.tiles[0];
    PRIVATE_FOR (int row = max(y - reach_y, 0); row < min(y + reach_y + 1, (int)grid.tiles[1]); ++row) {
      PRIVATE_FOR (int column = max(x - reach_x, 0); column < min(x + reach_x + 1, (int)grid.tiles[2]);
                   ++column)
        enlist_twice(first, third, start + tile_number(&grid, z, row, column) / 2, 0);
    }
  }
}
