// Adds one strided box of reals to another.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;

// As in src/ops/convolve/accumulator.cpp: the batch, z, y and x, with strides in elements.
typedef struct {
  Index count, source_offset, target_offset;
  Index extents[4], source_strides[4], target_strides[4];
} Boxes;

KERNEL faltung_convolve_accumulate(GLOBAL const Real* source, GLOBAL Real* target, const Boxes boxes) {
  Index rest = (Index)group_index() * THREADS + thread_index();
  if (rest >= boxes.count) return;
  source += boxes.source_offset;
  target += boxes.target_offset;
  UNROLLED_FOR (int axis = 3; axis >= 0; --axis) {
    const Index index = rest % boxes.extents[axis];
    rest /= boxes.extents[axis];
    source += index * boxes.source_strides[axis];
    target += index * boxes.target_strides[axis];
  }
  *target += *source;
}
