// Brings slabs of the extended input into shared memory, by way of registers. Tables hold the offset of each
// row and column with the boundary rule applied, so a tile at an edge costs little more than any other.
//
// The body of a slab is the TILE_WIDTH columns from the tile's own first pixel on, and the halo is the rest.
// Takes: CHANNELS, INPUT_TYPE, LONGEST_MARCH, PHASE, READING, THREADS_ACROSS.

#include "convolve/parts/reader.cl"
#include "convolve/parts/rectangle.cl"

#define HALO_WIDTH GREATER(SLAB_WIDTH - TILE_WIDTH, 1)
#define HALO_SAMPLES (SLAB_HEIGHT * (SLAB_WIDTH - TILE_WIDTH))
#define OWN_HALO_SAMPLES CEIL_DIV(HALO_SAMPLES, THREADS)

// The entries of the tables that lie inside the image. Left to itself, the compiler would find them anew at
// each step.
typedef struct {
  Rectangle area;
  int first_plane;
  uint planes;
} Interior;

typedef struct {
  GLOBAL const Input* source;
  SHARED const Index *columns, *rows, *planes;  // Offsets in bytes.
  SHARED const Interior* interior;
  int body;        // Its first column, which starts a quad.
  bool has_quads;  // The body can be read as aligned quads.
} Inlet;

// Narrow samples stay packed in `words`, since to unpack them is to wait for them.
typedef struct {
  Input samples[OWN_SLAB_ROWS][4];
  uint words[OWN_SLAB_ROWS][2];
  Input halo[GREATER(OWN_HALO_SAMPLES, 1)];
} Fetched;

// Where the boundary rule reads no sample, the first stands in.
FUNCTION Index folded_offset(const Axis* axis, Margins margins, Index index) {
  const Index folded = fold(axis, margins, index);
  return GREATER(folded, 0) * axis->input_stride;
}

FUNCTION bool body_has_quads(GLOBAL const Input* source, const Frame* frame, Corner corner, uint batch) {
  const Index first = input_offset(frame, corner.item);
  bool is_dense = frame->x.input_stride == CHANNELS && corner.item + CHANNELS <= batch;
  UNROLLED_FOR (int channel = 1; channel < CHANNELS; ++channel)
    is_dense &= input_offset(frame, corner.item + channel) == first + channel;
  return is_dense && (frame->y.input_stride | frame->z.input_stride) % 4 == 0 &&
         (frame->x.samples - corner.x) * CHANNELS >= TILE_WIDTH &&
         (size_t)(source + first) % sizeof(InputQuad) == 0;
}

// `first` is the place of the tables' first entries.
FUNCTION void find_interior(SHARED Interior* interior, const Frame* frame, Corner first) {
  const int top = clamp_to(-first.y, TABLE_ROWS);
  const int left = first.x < 0 ? PHASE - (int)first.x * CHANNELS : 0;
  const int first_plane = clamp_to(-first.z, TABLE_PLANES);
  interior->area.top = top;
  interior->area.height = clamp_to(frame->y.samples - first.y, TABLE_ROWS) - top;
  interior->area.left = left;
  interior->area.width = clamp_to(PHASE + (frame->x.samples - first.x) * CHANNELS, SLAB_WIDTH) - left;
  interior->first_plane = first_plane;
  interior->planes = clamp_to(frame->z.samples - first.z, TABLE_PLANES) - first_plane;
}

// Fills the tables, which may be read after a barrier.
FUNCTION void open_inlet(Inlet* inlet, GLOBAL const Input* source, SHARED Index* tables, Margins margins,
                         const Frame* frame, Corner corner, uint batch) {
  SHARED Index* const planes = tables + SLAB_WIDTH + TABLE_ROWS;
  SHARED Interior* const interior = (SHARED Interior*)(planes + TABLE_PLANES);
  const Inlet opened = {source, tables, tables + SLAB_WIDTH, planes, interior};
  *inlet = opened;
  inlet->body = PHASE + frame->x.lead * CHANNELS;
  inlet->has_quads = body_has_quads(source, frame, corner, batch);
  corner.x -= frame->x.lead;
  corner.y -= frame->y.lead;
  corner.z -= frame->z.lead;
  PRIVATE_FOR (int column = thread_index(); column < SLAB_WIDTH; column += THREADS) {
    const Corner at = at_column(corner, GREATER(column - PHASE, 0), batch);
    tables[column] = (input_offset(frame, at.item) + folded_offset(&frame->x, margins, at.x)) * sizeof(Input);
  }
  const int rows = IS_VOLUME ? TABLE_ROWS : TABLE_ROWS - LONGEST_MARCH + frame->y.step;
  const Index plane = IS_VOLUME ? 0 : corner.z * frame->z.input_stride;
  PRIVATE_FOR (int row = thread_index(); row < rows; row += THREADS)
    tables[SLAB_WIDTH + row] = (plane + folded_offset(&frame->y, margins, corner.y + row)) * sizeof(Input);
  PRIVATE_FOR (int z = thread_index(); IS_VOLUME && z < TABLE_PLANES - LONGEST_MARCH + frame->z.step;
               z += THREADS)
    planes[z] = folded_offset(&frame->z, margins, corner.z + z) * sizeof(Input);
  if (thread_index() == 0) find_interior(interior, frame, corner);
}

// Single samples go to neighbouring threads, so that their loads merge.
FUNCTION int single_column(const Inlet* inlet, int i) {
  return inlet->body + own_column() / 4 + i * THREADS_ACROSS;
}

FUNCTION int halo_row(int i) { return (thread_index() + i * THREADS) / HALO_WIDTH; }

FUNCTION int halo_column(const Inlet* inlet, int i) {
  const int column = (thread_index() + i * THREADS) % HALO_WIDTH;
  return column < inlet->body ? column : column + TILE_WIDTH;
}

FUNCTION void fetch_quad(Input* samples, uint* words, GLOBAL const uchar* address) {
  if (sizeof(Input) == 1) {
    words[0] = *(GLOBAL const uint*)address;
  } else if (sizeof(Input) == 2) {
    const PAIR_OF(uint) pair = *(GLOBAL const PAIR_OF(uint)*)address;
    words[0] = pair.x;
    words[1] = pair.y;
  } else {
    const InputQuad quad = *(GLOBAL const InputQuad*)address;
    samples[0] = quad.x;
    samples[1] = quad.y;
    samples[2] = quad.z;
    samples[3] = quad.w;
  }
}

FUNCTION Real sample_of_quad(const Input* samples, const uint* words, int i) {
  if (sizeof(Input) == 1 && !INPUT_IS_SIGNED && !INPUT_IS_BOOL) return byte_to_float(words[0], i);
  if (sizeof(Input) == 1) return to_real((Input)(words[0] >> 8 * i));
  if (sizeof(Input) == 2) return to_real((Input)(words[i / 2] >> 16 * (i % 2)));
  return to_real(samples[i]);
}

// `behind` counts the rows or planes that come before the slab.
FUNCTION void fetch_slab(Fetched* fetched, const Inlet* inlet, int behind) {
  GLOBAL const uchar* const plane =
      (GLOBAL const uchar*)inlet->source + (IS_VOLUME ? inlet->planes[behind] : 0);
  SHARED const Index* const rows = inlet->rows + (IS_VOLUME ? 0 : behind);
  if (inlet->has_quads) {
    GLOBAL const uchar* const column = plane + inlet->columns[inlet->body + own_column()];
    UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
      const int row = own_row() + i * THREADS_DOWN;
      if (row < SLAB_HEIGHT) fetch_quad(fetched->samples[i], fetched->words[i], column + rows[row]);
    }
  } else {
    UNROLLED_FOR (int x = 0; x < 4; ++x) {
      GLOBAL const uchar* const column = plane + inlet->columns[single_column(inlet, x)];
      UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
        const int row = own_row() + i * THREADS_DOWN;
        if (row < SLAB_HEIGHT) fetched->samples[i][x] = *(GLOBAL const Input*)(column + rows[row]);
      }
    }
  }
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i) {
    if (halo_row(i) < SLAB_HEIGHT)
      fetched->halo[i] =
          *(GLOBAL const Input*)(plane + rows[halo_row(i)] + inlet->columns[halo_column(inlet, i)]);
  }
}

FUNCTION Real value_of(Real sample, bool is_fill, Real fill) {
  Reader reader = {READING, false};
  return read_as(&reader, is_fill ? fill : sample);
}

FUNCTION void put_samples(SHARED Real* slab, const Fetched* fetched, const Inlet* inlet, Rectangle inside,
                          bool meets_fill, Real fill) {
  if (inlet->has_quads) {
    UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
      const int row = own_row() + i * THREADS_DOWN;
      const bool is_fill = meets_fill && !contains(inside, row, inlet->body);
      Real values[4];
      UNROLLED_FOR (int x = 0; x < 4; ++x)
        values[x] = value_of(sample_of_quad(fetched->samples[i], fetched->words[i], x), is_fill, fill);
      if (row < SLAB_HEIGHT)
        ((SHARED RealQuad*)slab)[row * (ROW_PITCH / 4) + (inlet->body + own_column()) / 4] = quad_of(values);
    }
  } else {
    UNROLLED_FOR (int i = 0; i < 4 * OWN_SLAB_ROWS; ++i) {
      const int row = own_row() + i / 4 * THREADS_DOWN;
      const int column = single_column(inlet, i % 4);
      if (row >= SLAB_HEIGHT) continue;
      slab[row * ROW_PITCH + column] = value_of(to_real(fetched->samples[i / 4][i % 4]),
                                                meets_fill && !contains(inside, row, column), fill);
    }
  }
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i) {
    const int row = halo_row(i);
    const int column = halo_column(inlet, i);
    if (row >= SLAB_HEIGHT) continue;
    slab[row * ROW_PITCH + column] =
        value_of(to_real(fetched->halo[i]), meets_fill && !contains(inside, row, column), fill);
  }
}

FUNCTION Rectangle inside_of_slab(const Inlet* inlet, int behind) {
  Rectangle inside = inlet->interior->area;
  if (!IS_VOLUME) inside.top -= behind;
  if (IS_VOLUME && (uint)(behind - inlet->interior->first_plane) >= inlet->interior->planes)
    inside.height = 0;
  return inside;
}

FUNCTION bool covers_slab(Rectangle inside) {
  return contains(inside, 0, 0) && contains(inside, SLAB_HEIGHT - 1, SLAB_WIDTH - 1);
}

// If the boundary `pads`, all that lies outside the image is `fill`.
FUNCTION void put_slab(SHARED Real* slab, const Fetched* fetched, const Inlet* inlet, int behind, bool pads,
                       Real fill) {
  const Rectangle inside = inside_of_slab(inlet, behind);
  if (pads && !covers_slab(inside)) {
    put_samples(slab, fetched, inlet, inside, true, fill);
  } else {
    put_samples(slab, fetched, inlet, inside, false, fill);
  }
}

// The samples that four neighbouring outputs need from one row.
FUNCTION void read_line(Real* line, SHARED const Real* samples) {
  UNROLLED_FOR (int i = 0; i < LINE_LENGTH; i += 4)
    unpack_quad(*(SHARED const RealQuad*)(samples + i), line + i);
}
