// Where a tile's layers are added up: in the output itself if the store leaves sums as they are, and else in
// scratch.
// Takes: OUTPUT_HOLDS_SUMS, PATCH_ROWS.

typedef struct {
  GLOBAL Real* first;
  Index z_stride, y_stride, x_stride;
} Sums;

FUNCTION Sums in_scratch(GLOBAL Real* memory, bool second, const Frame* frame) {
  Sums sums;
  sums.x_stride = 1;
  sums.y_stride = frame->x.step;
  sums.z_stride = frame->y.step * frame->x.step;
  sums.first = memory + (second ? frame->z.step * sums.z_stride : 0);
  return sums;
}

FUNCTION Sums sums_of(bool second, SHARED const State* state, Scratch scratch, GLOBAL Output* output,
                      const Frame* frame) {
  if (!OUTPUT_HOLDS_SUMS) return in_scratch(scratch.sums, second, frame);
  Sums sums;
  sums.first = (GLOBAL Real*)output + output_offset(frame, tile_corner(state, second));
  sums.z_stride = frame->z.output_stride;
  sums.y_stride = frame->y.output_stride;
  sums.x_stride = frame->x.output_stride;
  return sums;
}

FUNCTION GLOBAL Real* sum_at(Sums sums, int z, int y, int x) {
  return sums.first + z * sums.z_stride + y * sums.y_stride + x * sums.x_stride;
}

FUNCTION void add_column(Real* column, Sums sums, int z, int y, int x, int rows) {
  GLOBAL const Real* next = sum_at(sums, z, y, x);
  UNROLLED_FOR (int i = 0; i < PATCH_ROWS; ++i, next += sums.y_stride)
    column[i] += i < rows ? *next : (Real)0;
}
