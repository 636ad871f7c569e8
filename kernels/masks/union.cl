// Writes a byte for each voxel of the reference, which says whether its label is one of an ascending list.

#include "masks/parts/pair.cl"

KERNEL faltung_masks_union(PAIR_PARAMETERS, Index voxels, GLOBAL const long* RESTRICT labels, uint count,
                           uint ignored_mark, GLOBAL uchar* RESTRICT marks) {
  DECLARE_PAIR(pair);
  for (Index index = (Index)group_index() * THREADS + thread_index(); index < voxels;
       index += (Index)group_count() * THREADS) {
    const Voxel voxel = reference_at(&pair, index);
    uint low = 0;
    for (uint high = count; low < high;) {
      const uint middle = (low + high) / 2;
      if (labels[middle] < voxel.label) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    marks[index] = voxel.is_ignored ? ignored_mark : low < count && labels[low] == voxel.label;
  }
}
