// Finds the box around each of the listed labels in both operands. A thread takes UNIT voxels of a row.

#include "arith/mask_pair.cl"
#include "arith/mask_box.cl"

// Bounds count from the far side, so that all of them start at zero and grow.
FUNCTION void widen(GLOBAL uint* bounds, Point point, Index first_x, Point shape) {
  const uint reach[6] = {(uint)(shape.z - point.z), (uint)(shape.y - point.y), (uint)(shape.x - first_x),
                         (uint)point.z + 1,         (uint)point.y + 1,         (uint)point.x + 1};
  UNROLL for (int i = 0; i < 6; ++i) {
    if (peek(bounds + i) < reach[i]) atomic_max(bounds + i, reach[i]);
  }
}

KERNEL faltung_mask_bounds(PAIR_PARAMETERS, Point shape, GLOBAL const long* RESTRICT labels, uint count, GLOBAL uint* bounds) {
  DECLARE_PAIR(pair);
  const Point spans = {shape.z, shape.y, CEIL_DIV(shape.x, UNIT)};
  Point point = point_at((Index)group_index() * THREADS + thread_index(), spans);
  if (point.z >= shape.z) return;
  const Index row = (point.z * shape.y + point.y) * shape.x;
  const Index begin = point.x * UNIT;
  const Index end = LESSER(begin + UNIT, shape.x);
  for (int side = 0; side < 2; ++side) {
    long held = 0;
    Index first_x = -1;
    for (Index x = begin; x <= end; ++x) {
      const Index index = row + LESSER(x, end - 1);
      const long label = side == 0 ? predicted_at(&pair, index).label : reference_at(&pair, index).label;
      const bool counts = x < end && !reference_at(&pair, index).is_ignored;
      if (first_x >= 0 && (!counts || label != held)) {
        const uint place = place_of(held, labels, count);
        point.x = x - 1;
        if (place < count) widen(bounds + 6 * (Index)place, point, first_x, shape);
        first_x = -1;
      }
      if (first_x < 0 && counts) first_x = x;
      held = label;
    }
  }
}
