// Copies a strided array tile by tile. x is the output's fastest axis. If the input's is y, the tile is read down
// its columns and turned in shared memory, so that both sides are coalesced.

typedef INPUT_TYPE Input;
typedef OUTPUT_TYPE Output;

typedef struct {
  Index extent, input_stride, output_stride;
} Axis;

// As in src/convert/device_copy.cpp. Strides are in elements.
typedef struct {
  Index input_offset, output_offset;
  Axis x, y, inner, outer;
} Frame;

#define ITEMS (TILE_HEIGHT * TILE_WIDTH / THREADS)

typedef struct {
  int y, x;
} Point;

FUNCTION Point point_of(uint item, bool down_columns) {
  Point point;
  point.y = down_columns ? item % TILE_HEIGHT : item / TILE_WIDTH;
  point.x = down_columns ? item / TILE_HEIGHT : item % TILE_WIDTH;
  return point;
}

// The longer side is contiguous, with one slot of padding.
FUNCTION int slot_of(Point own, Point step) {
  const int y = own.y + step.y;
  const int x = own.x + step.x;
  return TILE_WIDTH >= TILE_HEIGHT ? y * (TILE_WIDTH + 1) + x : x * (TILE_HEIGHT + 1) + y;
}

KERNEL faltung_convert(GLOBAL const Input* RESTRICT input, GLOBAL Output* RESTRICT output, const Frame frame) {
  DECLARE_SHARED(Input, tile);
  const uint across = CEIL_DIV(frame.x.extent, TILE_WIDTH);
  const uint down = CEIL_DIV(frame.y.extent, TILE_HEIGHT);
  const uint band = group_index() / across;
  const uint plane = band / down;
  const Index x = (Index)(group_index() % across) * TILE_WIDTH;
  const Index y = (Index)(band % down) * TILE_HEIGHT;
  const Index inner = plane % (uint)frame.inner.extent;
  const Index outer = plane / (uint)frame.inner.extent;
  const int rows = (int)LESSER(frame.y.extent - y, TILE_HEIGHT);
  const int columns = (int)LESSER(frame.x.extent - x, TILE_WIDTH);

  Input values[ITEMS];
  const Point reader = point_of(thread_index(), TRANSPOSE);
  input += frame.input_offset + outer * frame.outer.input_stride + inner * frame.inner.input_stride +
           (y + reader.y) * frame.y.input_stride + (x + reader.x) * frame.x.input_stride;
  UNROLL for (int i = 0; i < ITEMS; ++i) {
    const Point step = point_of(i * THREADS, TRANSPOSE);
    values[i] = 0;
    if (step.y < rows - reader.y && step.x < columns - reader.x) {
      values[i] = input[step.y * frame.y.input_stride + step.x * frame.x.input_stride];
    }
  }

  const Point writer = point_of(thread_index(), false);
  if (TRANSPOSE) {
    UNROLL for (int i = 0; i < ITEMS; ++i) tile[slot_of(reader, point_of(i * THREADS, true))] = values[i];
    synchronize_group();
    UNROLL for (int i = 0; i < ITEMS; ++i) values[i] = tile[slot_of(writer, point_of(i * THREADS, false))];
  }

  output += frame.output_offset + outer * frame.outer.output_stride + inner * frame.inner.output_stride +
            (y + writer.y) * frame.y.output_stride + (x + writer.x) * frame.x.output_stride;
  UNROLL for (int i = 0; i < ITEMS; ++i) {
    const Point step = point_of(i * THREADS, false);
    if (step.y < rows - writer.y && step.x < columns - writer.x) {
      output[step.y * frame.y.output_stride + step.x * frame.x.output_stride] = values[i];
    }
  }
}
