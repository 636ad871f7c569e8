// Converts a strided array tile by tile. x is the output's fastest axis. If the input's is y, the tile is
// read down its columns and turned in shared memory, so that both sides are coalesced. A thread moves runs of
// four elements where the lines are dense and aligned, and else single ones.
// Takes: SCALED, TILE_HEIGHT, TILE_WIDTH, TRANSPOSE, INPUT_TYPE, OUTPUT_TYPE, SLOT_TYPE.

#include "arith/element.cl"

typedef SLOT_TYPE Slot;

typedef struct {
  Index extent, input_stride, output_stride;
} Axis;

// As in src/memory/convert_kernel.cpp. Strides are in real numbers. Neighbouring groups take the channels of
// one tile, which are colours or the parts of complex numbers, and so meet in the cache.
typedef struct {
  Index input_offset, output_offset;
  Axis channel, x, y, inner, outer;
  int reads_quads, writes_quads;
  int input_is_complex, output_is_complex;
} Frame;

#define ITEMS (TILE_HEIGHT * TILE_WIDTH / THREADS)
#define INPUT_LINE (TRANSPOSE ? TILE_HEIGHT : TILE_WIDTH)
// Groups go down this many tiles before they go across, so that those in flight read long lines too.
#define STRIP (TRANSPOSE ? 8u : 1u)

// Along the lines of one side, and across them.
typedef struct {
  int along, across;
} Point;

// What lies in the array of a tile, as one side sees it.
typedef struct {
  int length, lines;
  Index along_stride, across_stride;
} Side;

FUNCTION Point point_of(uint item, uint line) {
  const Point point = {(int)(item % line), (int)(item / line)};
  return point;
}

FUNCTION bool is_inside(Side side, Point own, Point step) {
  return step.along < side.length - own.along && step.across < side.lines - own.across;
}

FUNCTION Index distance_in(Side side, Point from, Point to) {
  return (to.along - from.along) * side.along_stride + (to.across - from.across) * side.across_stride;
}

FUNCTION void load_tile(GLOBAL const Input* input, Side side, uint thread, int run, Input* values) {
  const Point own = point_of(thread * run, INPUT_LINE);
  input += own.along * side.along_stride + own.across * side.across_stride;
  UNROLLED_FOR (int i = 0; i < ITEMS; i += run) {
    const Point step = point_of(i * THREADS, INPUT_LINE);
    const bool inside = is_inside(side, own, step);
    if (run == 1) {
      values[i] = inside ? *input : (Input)0;
    } else {
      InputQuad quad = {0, 0, 0, 0};
      if (inside) quad = *(GLOBAL const InputQuad*)input;
      values[i] = quad.x;
      values[i + 1] = quad.y;
      values[i + 2] = quad.z;
      values[i + 3] = quad.w;
    }
    input += distance_in(side, step, point_of((i + run) * THREADS, INPUT_LINE));
  }
}

FUNCTION Output converted(Input stored, Real scale, Real offset) {
  if (SCALED) return to_output(fma(to_real(stored), scale, offset));
  if (!INPUT_IS_INTEGER || !OUTPUT_IS_INTEGER) return to_output(to_real(stored));
  const long whole = (long)stored;
  if (INPUT_IS_SIGNED && whole < 0) return (Output)GREATER(whole, OUTPUT_MIN);
  return (Output)LESSER((ulong)whole, OUTPUT_MAX);
}

FUNCTION void store_singles(GLOBAL Output* output, Side side, uint thread, const Input* values, Real scale,
                            Real offset) {
  const Point own = point_of(thread, TILE_WIDTH);
  output += own.along * side.along_stride + own.across * side.across_stride;
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const Point step = point_of(i * THREADS, TILE_WIDTH);
    const Output value = converted(values[i], scale, offset);
    if (is_inside(side, own, step)) *output = value;
    output += distance_in(side, step, point_of((i + 1) * THREADS, TILE_WIDTH));
  }
}

// Addresses are counted in quads: NVRTC splits a store whose address it also knows as that of an element.
FUNCTION void store_quads(GLOBAL OutputQuad* output, Side side, uint thread, const Input* values, Real scale,
                          Real offset) {
  const Side quads = {side.length / 4, side.lines, 1, side.across_stride >> 2};
  const uint line = CEIL_DIV(TILE_WIDTH, 4);
  const Point own = point_of(thread, line);
  output += own.along + own.across * quads.across_stride;
  UNROLLED_FOR (int i = 0; i < ITEMS / 4; ++i) {
    const Point step = point_of(i * THREADS, line);
    OutputQuad quad;
    quad.x = converted(values[4 * i], scale, offset);
    quad.y = converted(values[4 * i + 1], scale, offset);
    quad.z = converted(values[4 * i + 2], scale, offset);
    quad.w = converted(values[4 * i + 3], scale, offset);
    if (is_inside(quads, own, step)) *output = quad;
    output += distance_in(quads, step, point_of((i + 1) * THREADS, line));
  }
}

// The longer side is contiguous, with one slot of padding.
FUNCTION int slot_of(int y, int x) {
  return TILE_WIDTH >= TILE_HEIGHT ? y * (TILE_WIDTH + 1) + x : x * (TILE_HEIGHT + 1) + y;
}

FUNCTION void load_columns(GLOBAL const Input* input, Side side, uint thread, int run, SHARED Slot* tile) {
  Input values[ITEMS];
  load_tile(input, side, thread, run, values);
  const Point own = point_of(thread * run, TILE_HEIGHT);
  tile += slot_of(own.along, own.across);
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const Point step = point_of(i / run * run * THREADS + i % run, TILE_HEIGHT);
    tile[slot_of(step.along, step.across)] = values[i];
  }
}

FUNCTION void store_rows(GLOBAL Output* output, Side side, uint thread, int run, SHARED const Slot* tile,
                         Real scale, Real offset) {
  Input values[ITEMS];
  const Point own = point_of(thread * run, TILE_WIDTH);
  tile += slot_of(own.across, own.along);
  UNROLLED_FOR (int i = 0; i < ITEMS; ++i) {
    const Point step = point_of(i / run * run * THREADS + i % run, TILE_WIDTH);
    values[i] = (Input)tile[slot_of(step.across, step.along)];
  }
  if (run == 1) {
    store_singles(output, side, thread, values, scale, offset);
  } else {
    store_quads((GLOBAL OutputQuad*)output, side, thread, values, scale, offset);
  }
}

typedef struct {
  Index channel, x, y, inner, outer;
} Corner;

FUNCTION Corner corner_of(Frame frame, uint group) {
  const uint across = (uint)CEIL_DIV((ulong)frame.x.extent, TILE_WIDTH);
  const uint down = (uint)CEIL_DIV((ulong)frame.y.extent, TILE_HEIGHT);
  Corner corner = {0, 0, 0, 0, 0};
  // Divisions are slow, and most arrays need neither of these.
  if (frame.channel.extent > 1) {
    corner.channel = group % (uint)frame.channel.extent;
    group /= (uint)frame.channel.extent;
  }
  if (frame.inner.extent > 1) {
    const uint plane = group / (across * down);
    corner.inner = plane % (uint)frame.inner.extent;
    corner.outer = plane / (uint)frame.inner.extent;
    group %= across * down;
  }
  const uint top = group / across / STRIP * STRIP;
  const uint height = STRIP == 1 ? 1u : LESSER(down - top, STRIP);
  group -= top * across;
  corner.x = (Index)(group / height) * TILE_WIDTH;
  corner.y = (Index)(top + group % height) * TILE_HEIGHT;
  return corner;
}

#define OFFSET_OF(corner, frame, stride)                                                           \
  (corner.channel * frame.channel.stride + corner.x * frame.x.stride + corner.y * frame.y.stride + \
   corner.inner * frame.inner.stride + corner.outer * frame.outer.stride)

KERNEL faltung_memory_convert(GLOBAL const Input* RESTRICT input, GLOBAL Output* RESTRICT output,
                              const Frame frame, const Real scale, const Real real_offset) {
  DECLARE_SHARED(Slot, tile);
  const uint thread = thread_index();
  const Corner corner = corner_of(frame, group_index());
  input += frame.input_offset + OFFSET_OF(corner, frame, input_stride);
  output += frame.output_offset + OFFSET_OF(corner, frame, output_stride);

  const int rows = (int)LESSER(frame.y.extent - corner.y, TILE_HEIGHT);
  const int columns = (int)LESSER(frame.x.extent - corner.x, TILE_WIDTH);
  const Side by_rows = {columns, rows, frame.x.input_stride, frame.y.input_stride};
  const Side by_columns = {rows, columns, frame.y.input_stride, frame.x.input_stride};
  Side from = by_rows;
  if (TRANSPOSE) from = by_columns;
  const Side to = {columns, rows, frame.x.output_stride, frame.y.output_stride};

  const bool is_imaginary = frame.output_is_complex && corner.channel == 1;
  const Real offset = is_imaginary ? (Real)0 : real_offset;
  // What is not read counts as zero.
  if (is_imaginary && !frame.input_is_complex) from.lines = 0;

  const bool reads_quads = INPUT_LINE >= 4 && frame.reads_quads && from.length % 4 == 0;
  const bool writes_quads = TILE_WIDTH >= 4 && frame.writes_quads && to.length % 4 == 0;
  if (TRANSPOSE) {
    if (reads_quads) {
      load_columns(input, from, thread, 4, tile);
    } else {
      load_columns(input, from, thread, 1, tile);
    }
    synchronize_group();
    if (writes_quads) {
      store_rows(output, to, thread, 4, tile, scale, offset);
    } else {
      store_rows(output, to, thread, 1, tile, scale, offset);
    }
  } else if (reads_quads && writes_quads) {
    Input values[ITEMS];
    load_tile(input, from, thread, 4, values);
    store_quads((GLOBAL OutputQuad*)output, to, thread, values, scale, offset);
  } else {
    Input values[ITEMS];
    load_tile(input, from, thread, 1, values);
    store_singles(output, to, thread, values, scale, offset);
  }
}
