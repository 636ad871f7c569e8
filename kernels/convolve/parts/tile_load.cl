// Fills SHARED_HEIGHT x SHARED_WIDTH of shared memory with a window of the extended input: first what lies
// inside the image, with all loads in flight at once, and then the few samples around that, by the boundary
// rule. Slots that no stored output reads may be left as they were.
// Takes: IS_ONE_PATCH, ROWS.

#include "convolve/parts/reader.cl"
#include "convolve/parts/rectangle.cl"

// A thread's walk over its items, each `unit` samples wide. The TILE_WIDTH columns come first, where every
// step is a constant, and the halo after them.
#define BODY_ITEMS(unit) CEIL_DIV(SHARED_HEIGHT* TILE_WIDTH / (unit), THREADS)
#define ITEMS(unit) \
  (BODY_ITEMS(unit) + CEIL_DIV(SHARED_HEIGHT * (SHARED_WIDTH - TILE_WIDTH) / (unit), THREADS))

typedef struct {
  int row, column;
  bool is_loaded;
  Cursor line, cursor;
} Item;

FUNCTION void go_to_item(Item* item, int index, int unit, Cursor first, Index y_stride, Index x_stride,
                         Rectangle inside, bool all_inside) {
  const uint across = TILE_WIDTH / unit;
  const bool in_body = index < BODY_ITEMS(unit);
  if (in_body) {
    item->row = index * THREADS / across + thread_index() / across;
    item->column = unit * (index * THREADS % across + thread_index() % across);
  } else {
    const uint halo = GREATER((SHARED_WIDTH - TILE_WIDTH) / unit, 1);
    const uint number = (index - BODY_ITEMS(unit)) * THREADS + thread_index();
    item->row = number / halo;
    item->column = TILE_WIDTH + unit * (number % halo);
  }
  if (index == 0 || !in_body) {
    item->cursor = item->line = first + item->row * y_stride + item->column * x_stride;
  } else if (index * THREADS % across == 0) {
    item->cursor = item->line += CEIL_DIV(THREADS, across) * y_stride;
  } else {
    item->cursor += THREADS * unit * x_stride;
  }
  item->is_loaded = index < ITEMS(unit) &&
                    (all_inside ? item->row < SHARED_HEIGHT : contains(inside, item->row, item->column));
}

FUNCTION void load_quads(SHARED Real* tile, Reader* reader, SOURCE source, Cursor first, Index y_stride,
                         Rectangle inside) {
  InputQuad quads[ITEMS(4)];
  Item item;
  UNROLLED_FOR (int i = 0; i < ITEMS(4); ++i) {
    go_to_item(&item, i, 4, first, y_stride, 1, inside, true);
    if (item.is_loaded) quads[i] = read_quad(source, item.cursor);
  }
  UNROLLED_FOR (int i = 0; i < ITEMS(4); ++i) {
    go_to_item(&item, i, 4, first, y_stride, 1, inside, true);
    if (item.is_loaded)
      *(SHARED RealQuad*)(tile + item.row * SHARED_WIDTH + item.column) = read_as(reader, to_reals(quads[i]));
  }
}

// More loads in flight than this would spill registers.
#define SINGLES_AT_ONCE CEIL_DIV(ITEMS(1), CEIL_DIV(ITEMS(1), IS_ONE_PATCH ? 6 * GREATER(ROWS, 4) : 16))

FUNCTION void load_singles(SHARED Real* tile, Reader* reader, SOURCE source, Cursor first, Index y_stride,
                           Index x_stride, Rectangle inside, bool all_inside) {
  Item reading, writing;
  UNROLLED_FOR (int start = 0; start < ITEMS(1); start += SINGLES_AT_ONCE) {
    Input samples[SINGLES_AT_ONCE];
    UNROLLED_FOR (int i = 0; i < SINGLES_AT_ONCE; ++i) {
      go_to_item(&reading, start + i, 1, first, y_stride, x_stride, inside, all_inside);
      read_if(reading.is_loaded, source, reading.cursor, samples + i);
    }
    UNROLLED_FOR (int i = 0; i < SINGLES_AT_ONCE; ++i) {
      go_to_item(&writing, start + i, 1, first, y_stride, x_stride, inside, all_inside);
      if (writing.is_loaded)
        tile[writing.row * SHARED_WIDTH + writing.column] = read_as(reader, to_real(samples[i]));
    }
  }
}

// Everything in the first `rows` x `columns` that is not inside: whole rows above and below, then both sides.
FUNCTION void load_around(SHARED Real* tile, Reader* reader, SOURCE source, Margins margins,
                          const Frame* frame, Window window, Real fill, Rectangle inside, uint rows,
                          uint columns) {
  const uint in_whole_rows = (GREATER(rows, inside.top + inside.height) - inside.height) * columns;
  const uint beside = GREATER(columns, inside.left + inside.width) - inside.width;
  ROLLED_FOR (uint item = thread_index(); item < in_whole_rows + inside.height * beside; item += THREADS) {
    const bool is_beside = item >= in_whole_rows;
    const uint index = is_beside ? item - in_whole_rows : item;
    int row = index / (is_beside ? beside : columns);
    int column = index - row * (is_beside ? beside : columns);
    row += is_beside ? inside.top : row >= inside.top ? inside.height : 0;
    column += is_beside && column >= inside.left ? inside.width : 0;
    tile[row * SHARED_WIDTH + column] =
        read_as(reader, load_sample(source, place_of(frame, margins, window, row, column), fill));
  }
}

FUNCTION void load_tile(SHARED Real* tile, Reader* reader, SOURCE source, Margins margins, const Frame* frame,
                        Window window, Real fill) {
  const Index y_stride = frame->y.input_stride;
  const Index x_stride = frame->x.input_stride;
  const Cursor first = cursor_at(source, first_offset(frame, window));
  Rectangle inside = {0, 0, SHARED_HEIGHT, SHARED_WIDTH};

  if (is_interior(frame, window, SHARED_HEIGHT, SHARED_WIDTH)) {
    // A quad of 32 bytes takes two loads, each of which wastes half of its sectors.
    if (sizeof(Input) < 8 && x_stride == 1 && y_stride % 4 == 0 && starts_a_quad(first)) {
      load_quads(tile, reader, source, first, y_stride, inside);
    } else {
      load_singles(tile, reader, source, first, y_stride, x_stride, inside, true);
    }
    return;
  }
  inside.top = clamp_to(-window.y, SHARED_HEIGHT);
  inside.left = clamp_to(-window.x, SHARED_WIDTH);
  inside.height = window.plane >= 0 ? clamp_to(frame->y.samples - window.y, SHARED_HEIGHT) - inside.top : 0;
  inside.width = clamp_to(frame->x.samples - window.x, SHARED_WIDTH) - inside.left;
  load_singles(tile, reader, source, first, y_stride, x_stride, inside, false);
  load_around(tile, reader, source, margins, frame, window, fill, inside,
              clamp_to(frame->y.samples + frame->y.trail - window.y, SHARED_HEIGHT),
              clamp_to(frame->x.samples + frame->x.trail - window.x, SHARED_WIDTH));
}
