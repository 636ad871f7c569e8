// Writes a mark to each output whose sample is NaN. Both are seen as unsigned integers of their size.

typedef SAMPLE_TYPE Sample;
typedef OUTPUT_TYPE Output;

// As in src/ops/convolve/gap_marker.cpp: the slowest axis first and unused ones last, with strides in
// elements.
typedef struct {
  Index count, image_offset, out_offset;
  Index extents[4], image_strides[4], out_strides[4];
  ulong infinity, mark;
} Boxes;

KERNEL faltung_convolve_mark_gaps(GLOBAL const Sample* RESTRICT image, GLOBAL Output* RESTRICT out,
                                  const Boxes boxes) {
  const Index first = (Index)group_index() * (THREADS * SAMPLES_PER_THREAD) + thread_index();
  Sample samples[SAMPLES_PER_THREAD];
  Index targets[SAMPLES_PER_THREAD];
  // All loads come before any store, so that they are in flight together.
  UNROLLED_FOR (int item = 0; item < SAMPLES_PER_THREAD; ++item) {
    Index rest = LESSER(first + item * THREADS, boxes.count - 1);
    Index source = boxes.image_offset;
    Index target = boxes.out_offset;
    ALWAYS_UNROLLED_FOR (int axis = 3; axis > 0; --axis) {
      // Dense views have a single axis, and so never divide.
      if (boxes.extents[axis] > 1) {
        const Index index = rest % boxes.extents[axis];
        rest /= boxes.extents[axis];
        source += index * boxes.image_strides[axis];
        target += index * boxes.out_strides[axis];
      }
    }
    samples[item] = image[source + rest * boxes.image_strides[0]];
    targets[item] = target + rest * boxes.out_strides[0];
  }
  const Sample magnitude = (Sample)(~0UL >> (65 - 8 * sizeof(Sample)));
  UNROLLED_FOR (int item = 0; item < SAMPLES_PER_THREAD; ++item) {
    const bool is_nan = (Sample)(samples[item] & magnitude) > (Sample)boxes.infinity;
    if (is_nan && first + item * THREADS < boxes.count) out[targets[item]] = (Output)boxes.mark;
  }
}
