// Marks the voxels of each box that lie on the prediction's surface (bit 0) and the reference's, and counts them.

#include "arith/mask_pair.cl"
#include "arith/mask_box.cl"
#include "group/sum.cl"

FUNCTION uint membership(const Pair* pair, Index index, GLOBAL const long* labels, uint count) {
  const Voxel actual = reference_at(pair, index);
  if (actual.is_ignored) return 0;
  return (place_of(predicted_at(pair, index).label, labels, count) < count) | (place_of(actual.label, labels, count) < count) << 1;
}

// Nothing outside a box is in its masks. An array of fewer than three axes has no faces along the first.
KERNEL faltung_mask_surface(PAIR_PARAMETERS, Point shape, int rank, GLOBAL const Box* RESTRICT boxes, uint count,
                            GLOBAL const long* RESTRICT all_labels, GLOBAL uchar* surfaces, GLOBAL uint* sizes) {
  DECLARE_SHARED(uint, totals);
  DECLARE_PAIR(pair);
  if (thread_index() < 2) totals[thread_index()] = 0;
  synchronize_group();

  const uint number = box_number(boxes, count, FIND_SURFACES);
  GLOBAL const Box* const box = boxes + number;
  GLOBAL const long* const labels = all_labels + box->first_label;
  const Index voxel = thread_in_box(box, FIND_SURFACES);
  uint surface = 0;
  if (voxel < volume_of(box->extent)) {
    const Point point = point_at(voxel, box->extent);
    const Index index = ((box->start.z + point.z) * shape.y + box->start.y + point.y) * shape.x + box->start.x + point.x;
    surface = membership(&pair, index, labels, box->labels);
    uint inside = surface;
    for (int axis = 0; axis < rank && inside != 0; ++axis) {
      const Index place = axis == 0 ? point.x : axis == 1 ? point.y : point.z;
      const Index extent = axis == 0 ? box->extent.x : axis == 1 ? box->extent.y : box->extent.z;
      const Index step = axis == 0 ? 1 : axis == 1 ? shape.x : shape.x * shape.y;
      if (place == 0 || place == extent - 1) inside = 0;
      else inside &= membership(&pair, index - step, labels, box->labels) & membership(&pair, index + step, labels, box->labels);
    }
    surface &= ~inside;
    surfaces[box->first_voxel + voxel] = surface;
  }

  add_up(totals, surface & 1);
  add_up(totals + 1, surface >> 1);
  synchronize_group();
  if (thread_index() < 2 && totals[thread_index()] != 0) atomic_add(sizes + 2 * number + thread_index(), totals[thread_index()]);
}
