// Ends an interpolation whose values and weights were summed apart, into dense images of the output's shape.

#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"

#define ITEMS (TILE_HEIGHT * TILE_WIDTH / THREADS)

KERNEL faltung_convolve_quotient(GLOBAL const Real* RESTRICT values, GLOBAL const Real* RESTRICT weights,
                                 GLOBAL Output* RESTRICT output, const Frame frame, const Real tap_sum) {
  const Corner corner = locate_tile(&frame, group_index());
  const int rows = outputs_from(&frame.y, corner.y);
  const int columns = outputs_from(&frame.x, corner.x);
  const Index first =
      ((corner.item * frame.z.outputs + corner.z) * frame.y.outputs + corner.y) * frame.x.outputs + corner.x;
  Real sums[ITEMS];
  Real used[ITEMS];
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const int item = i * THREADS + thread_index();
    const Index index =
        first + min(item / TILE_WIDTH, rows - 1) * frame.x.outputs + min(item % TILE_WIDTH, columns - 1);
    sums[i] = values[index];
    used[i] = weights[index];
  }
  output += output_offset(&frame, corner);
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const int y = (i * THREADS + thread_index()) / TILE_WIDTH;
    const int x = (i * THREADS + thread_index()) % TILE_WIDTH;
    const Output result = to_output(interpolated(sums[i], used[i], tap_sum));
    if (y < rows && x < columns) output[y * frame.y.output_stride + x * frame.x.output_stride] = result;
  }
}
