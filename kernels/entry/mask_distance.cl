// The exact squared distance from each surface voxel of a box to the other surface, in three steps, an axis each.
// The scratch arrays have a part for each box, which holds a volume for the distances to each of its surfaces.

#include "arith/mask_box.cl"

typedef REAL_TYPE Real;
typedef STEPS_TYPE Steps;
#define NOWHERE ((Steps)~0U)

FUNCTION Real squared(Index steps, Real spacing) {
  const Real length = (Real)(int)steps * spacing;
  return length * length;
}

// The steps along z to the nearest voxel of the surface.
FUNCTION void scan_z(GLOBAL const uchar* surfaces, uint side, GLOBAL Steps* along_z, Index plane, Index depth) {
  Steps steps = NOWHERE;
  for (Index z = 0; z < depth; ++z) {
    steps = (surfaces[z * plane] >> side & 1) != 0 ? 0 : steps + (steps != NOWHERE);
    along_z[z * plane] = steps;
  }
  for (Index z = depth - 2; z >= 0; --z) {
    steps = LESSER(along_z[z * plane], (Steps)(steps + (steps != NOWHERE)));
    along_z[z * plane] = steps;
  }
}

// The row whose nearest voxel along z is the nearest in the plane of z and y. Each row gives a parabola over y, and
// `hull` stacks those that are lowest somewhere.
FUNCTION void choose_y(GLOBAL const Steps* along_z, GLOBAL Steps* hull, GLOBAL Steps* nearest, Point extent, Real dz, Real dy) {
  const Index row = extent.x;
  Index size = 0;
  for (Index c = 0; c < extent.y; ++c) {
    if (along_z[c * row] == NOWHERE) continue;
    const Real at_c = squared(along_z[c * row], dz);
    for (; size >= 2; --size) {
      const Index a = hull[(size - 2) * row], b = hull[(size - 1) * row];
      const Real at_a = squared(along_z[a * row], dz), at_b = squared(along_z[b * row], dz);
      const Real left = (int)(b - a), right = (int)(c - b);
      if ((at_c - at_b) * left + dy * dy * (left + right) * left * right > (at_b - at_a) * right) break;
    }
    hull[size++ * row] = (Steps)c;
  }
  Index chosen = size == 0 ? NOWHERE : hull[0];
  for (Index y = 0, next = 1; y < extent.y; ++y) {
    for (; next < size; chosen = hull[next++ * row]) {
      const Index rival = hull[next * row];
      if (squared(along_z[rival * row], dz) + squared(rival - y, dy) > squared(along_z[chosen * row], dz) + squared(chosen - y, dy)) break;
    }
    nearest[y * row] = (Steps)chosen;
  }
}

// Only surface voxels need this, and they look no further than the nearest that they have found.
FUNCTION Real search_x(GLOBAL const Steps* along_z, GLOBAL const Steps* nearest, Point point, Point extent, Real dz, Real dy, Real dx) {
  Real least = -1;
  for (Index steps = 0; steps < extent.x && (least < 0 || squared(steps, dx) < least); ++steps) {
    for (Index x = point.x - steps; x <= point.x + steps; x += GREATER(2 * steps, 1)) {
      const Index y = x < 0 || x >= extent.x ? NOWHERE : nearest[(point.z * extent.y + point.y) * extent.x + x];
      if (y == NOWHERE) continue;
      const Real square = squared(along_z[(point.z * extent.y + y) * extent.x + x], dz) + squared(y - point.y, dy) + squared(steps, dx);
      if (least < 0 || square < least) least = square;
    }
  }
  return least;
}

// `cursors` has the next free entry of `squares` for each surface.
KERNEL faltung_mask_distance(int step, GLOBAL const Box* RESTRICT boxes, uint count, GLOBAL const uchar* RESTRICT all_surfaces,
                             GLOBAL Steps* along_z, GLOBAL Steps* hull, GLOBAL Steps* nearest, Real dz, Real dy, Real dx,
                             GLOBAL uint* cursors, GLOBAL Real* squares) {
  const uint number = box_number(boxes, count, step);
  GLOBAL const Box* const box = boxes + number;
  GLOBAL const uchar* const surfaces = all_surfaces + box->first_voxel;
  const Point extent = box->extent;
  const Index volume = volume_of(extent);
  const Index plane = extent.y * extent.x;
  const Index thread = thread_in_box(box, step);
  const Index first = 2 * box->first_voxel;
  if (step == SCAN_Z && thread < 2 * plane) {
    const uint side = thread >= plane;
    scan_z(surfaces + (thread - side * plane), side, along_z + (first + side * (volume - plane) + thread), plane, extent.z);
  } else if (step == CHOOSE_Y && thread < 2 * extent.z * extent.x) {
    const Index column = first + thread / extent.x * plane + thread % extent.x;
    choose_y(along_z + column, hull + column, nearest + column, extent, dz, dy);
  } else if (step == SEARCH_X && thread < volume) {
    for (uint side = 0; side < 2; ++side) {
      if ((surfaces[thread] >> side & 1) == 0) continue;
      const Index other = first + (1 - side) * volume;
      squares[atomic_add(cursors + 2 * number + side, 1)] =
          search_x(along_z + other, nearest + other, point_at(thread, extent), extent, dz, dy, dx);
    }
  }
}
