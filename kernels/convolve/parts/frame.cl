// The run-time geometry of a convolution, as src/ops/convolve/gpu/frame.hpp lays it out. Strides are in
// elements.
// Takes: STACKED.

#include "convolve/taps/layout.cl"

typedef struct {
  Index samples, outputs, input_stride, output_stride;
  int taps, lead, trail;
  int margin;  // Where this axis's entry for the first sample past the end stands in the table of margins.
  int step;    // Outputs from one tile to the next.
  uint tiles;
  uint reciprocal, shift;  // Division by `tiles`, for numbers below 2^31.
} Axis;

// An array that the store combines the sums with.
typedef struct {
  Index offset, batch_stride, round_stride, z_stride, y_stride, x_stride;
} Other;

// The items of a batch go round the kernels of a stack. As `StackOrder` in src/ops/convolve/problem.hpp.
typedef struct {
  uint count, first, step;
  uint reciprocal, shift;  // Division by `count`.
  uint unused;
} Stack;

typedef struct {
  Axis z, y, x;
  Stack stack;
  Index input_offset, output_offset, input_batch_stride, output_batch_stride, input_round_stride,
      output_round_stride;
  Other others[2];
  Real constants[32 / sizeof(Real)];  // The rule has four.
} Frame;

// For each index beyond an axis's ends: the sample that the boundary rule reads, or one of the two marks.
typedef GLOBAL const Index* FIXED Margins;
#define READS_FILL (-1)
#define REACHES_NO_OUTPUT (-2)

// The first output of a tile.
typedef struct {
  Index item, z, y, x;
} Corner;

FUNCTION uint round_of(const Frame* frame, uint item) {
  return STACKED ? (ulong)item * frame->stack.reciprocal >> frame->stack.shift : 0;
}

FUNCTION uint kernel_of(const Frame* frame, uint item) {
  return STACKED
             ? frame->stack.first + (item - round_of(frame, item) * frame->stack.count) * frame->stack.step
             : 0;
}

FUNCTION int count_taps(const Frame* frame) { return frame->z.taps * frame->y.taps * frame->x.taps; }

FUNCTION GLOBAL const Real* taps_of(const Frame* frame, GLOBAL const Real* stack, uint item) {
  return stack + kernel_of(frame, item) * pitch_of_taps(count_taps(frame));
}

FUNCTION Index item_offset(const Frame* frame, Index item, Index batch_stride, Index round_stride) {
  return item * batch_stride + round_of(frame, item) * round_stride;
}

FUNCTION Index input_offset(const Frame* frame, Index item) {
  return frame->input_offset + item_offset(frame, item, frame->input_batch_stride, frame->input_round_stride);
}

// Takes this axis's digit off a tile's number.
FUNCTION Index take_position(const Axis* axis, uint* tile) {
  const uint rest = (ulong)*tile * axis->reciprocal >> axis->shift;
  const uint digit = *tile - rest * axis->tiles;
  *tile = rest;
  return (ulong)digit * (uint)axis->step;
}

// z runs before y, so that the planes which neighbours share are still in the cache.
FUNCTION Corner locate_tile(const Frame* frame, uint tile) {
  Corner corner;
  corner.x = take_position(&frame->x, &tile);
  corner.z = take_position(&frame->z, &tile);
  corner.y = take_position(&frame->y, &tile);
  corner.item = tile;
  return corner;
}

FUNCTION Index fold(const Axis* axis, Margins margins, Index index) {
  if ((ulong)index < (ulong)axis->samples) return index;
  const Index beyond =
      index < 0 ? GREATER(index, -axis->lead - 1) : LESSER(index - axis->samples, axis->trail);
  return margins[axis->margin + (int)beyond];
}

// A rectangle of the extended input, in one plane.
typedef struct {
  Index plane;         // A sample's index, or a mark.
  Index plane_offset;  // Of the plane's first sample.
  Index y, x;
} Window;

// The samples that the taps from (z, y, x) on meet, for the outputs from `corner` on.
FUNCTION Window window_at(const Frame* frame, Margins margins, Corner corner, int z, int y, int x) {
  Window window;
  window.plane = fold(&frame->z, margins, corner.z + z - frame->z.lead);
  window.plane_offset = input_offset(frame, corner.item) + window.plane * frame->z.input_stride;
  window.y = corner.y + y - frame->y.lead;
  window.x = corner.x + x - frame->x.lead;
  return window;
}

FUNCTION bool is_interior(const Frame* frame, Window window, int height, int width) {
  return window.plane >= 0 && window.y >= 0 && window.x >= 0 && window.y + height <= frame->y.samples &&
         window.x + width <= frame->x.samples;
}

FUNCTION Index first_offset(const Frame* frame, Window window) {
  return window.plane_offset + window.y * frame->y.input_stride + window.x * frame->x.input_stride;
}

// Where a sample of the extended input is stored, unless `mark` is one of the marks.
typedef struct {
  Index mark, offset;
} Place;

FUNCTION Place place_of(const Frame* frame, Margins margins, Window window, int row, int column) {
  const Index y = fold(&frame->y, margins, window.y + row);
  const Index x = fold(&frame->x, margins, window.x + column);
  Place place;
  place.mark = LESSER(window.plane, LESSER(y, x));
  place.offset = window.plane_offset + y * frame->y.input_stride + x * frame->x.input_stride;
  return place;
}

FUNCTION Real value_outside(Place place, Real fill) { return place.mark == READS_FILL ? fill : (Real)0; }

FUNCTION Index output_offset(const Frame* frame, Corner corner) {
  return frame->output_offset +
         item_offset(frame, corner.item, frame->output_batch_stride, frame->output_round_stride) +
         corner.z * frame->z.output_stride + corner.y * frame->y.output_stride +
         corner.x * frame->x.output_stride;
}

// How many of a tile's outputs along an axis exist.
FUNCTION int outputs_from(const Axis* axis, Index first) {
  return (int)GREATER(LESSER(axis->outputs - first, axis->step), 0);
}
