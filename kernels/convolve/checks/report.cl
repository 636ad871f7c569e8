// Hands outputs over to convolve/bands.cl, which has tiles of its own. The parts of a COMPLEX result are two
// items there.
// Takes: COMPLEX.

// As in src/ops/convolve/gpu/worklist.hpp: along z, y and x.
typedef struct {
  uint steps[3], tiles[3];
} TileGrid;

// Tiles are numbered as `locate_tile` takes them apart.
FUNCTION uint tile_number(const TileGrid* grid, uint z, uint y, uint x) {
  return (y * grid->tiles[0] + z) * grid->tiles[2] + x;
}

FUNCTION uint tiles_in(const TileGrid* grid) { return grid->tiles[0] * grid->tiles[1] * grid->tiles[2]; }

// The tiles that hold `count` outputs from `first` on: y of them, from x on.
FUNCTION PAIR_OF(uint) tiles_over(Index first, int count, uint step) {
  PAIR_OF(uint) range;
  range.x = (uint)(first / step);
  range.y = count > 0 ? ((uint)(first - (Index)range.x * step) + count - 1) / step + 1 : 0;
  return range;
}

// Enlists the pairs under a pair's outputs, or under `depth` x `height` whole rows of them from (z, y) on.
// This thread is number `member` of the `members` that share the work.
FUNCTION void report(GLOBAL Worklist* list, const TileGrid* grid, const Frame* frame, TilePair pair, int z,
                     int y, int depth, int height, Request request, uint member, uint members) {
  UNROLLED_FOR (int second = 0; second < 2; ++second) {
    const Corner corner = corner_of(pair, second);
    const PAIR_OF(uint) planes =
        tiles_over(corner.z + z, min(outputs_from(&frame->z, corner.z) - z, depth), grid->steps[0]);
    const PAIR_OF(uint) rows =
        tiles_over(corner.y + y, min(outputs_from(&frame->y, corner.y) - y, height), grid->steps[1]);
    const PAIR_OF(uint) columns = tiles_over(corner.x, outputs_from(&frame->x, corner.x), grid->steps[2]);
    PRIVATE_FOR (uint index = member; index < planes.y * rows.y * columns.y; index += members) {
      const uint row = index / columns.y;
      const uint tile =
          tile_number(grid, planes.x + row / rows.y, rows.x + row % rows.y, columns.x + index % columns.y);
      enlist(list,
             (uint)(COMPLEX ? 2 * corner.item + second : corner.item) * ((tiles_in(grid) + 1) / 2) + tile / 2,
             request);
    }
  }
}
