// Brings slabs into shared memory without registers, where the samples need no conversion.

#include "dialect/async_copy.cl"

// A thread has a bit for each of its rows, its samples of the halo and its single columns.
#define HALO_BIT(i) (OWN_SLAB_ROWS + (i))
#define COLUMN_BIT(x) (OWN_SLAB_ROWS + OWN_HALO_SAMPLES + (x))

// What lies beside the image does so at every step. If the boundary `pads`, it is filled once and never
// copied, since a tile at an edge would otherwise hold up its whole wave.
FUNCTION uint choose_copies(const Inlet* inlet, bool pads) {
  const Rectangle slab = {0, 0, SLAB_HEIGHT, SLAB_WIDTH};
  Rectangle area = pads ? inlet->interior->area : slab;
  if (!IS_VOLUME) {
    area.top = 0;
    area.height = SLAB_HEIGHT;
  }
  uint copies = 0;
  UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i)
    copies |= (uint)contains(area, own_row() + i * THREADS_DOWN, area.left) << i;
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i)
    copies |= (uint)contains(area, halo_row(i), halo_column(inlet, i)) << HALO_BIT(i);
  UNROLLED_FOR (int x = 0; x < 4; ++x)
    copies |= (uint)contains(area, area.top, single_column(inlet, x)) << COLUMN_BIT(x);
  return copies;
}

FUNCTION bool copies_row(uint copies, int i) {
  return IS_VOLUME ? copies >> i & 1 : own_row() + i * THREADS_DOWN < SLAB_HEIGHT;
}

FUNCTION void start_copying_slab(SHARED Real* slab, const Inlet* inlet, int behind, uint copies) {
  GLOBAL const uchar* const plane =
      (GLOBAL const uchar*)inlet->source + (IS_VOLUME ? inlet->planes[behind] : 0);
  SHARED const Index* const rows = inlet->rows + (IS_VOLUME ? 0 : behind);
  Index offsets[OWN_SLAB_ROWS], halo_offsets[GREATER(OWN_HALO_SAMPLES, 1)];
  UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i)
    offsets[i] = rows[LESSER(own_row() + i * THREADS_DOWN, SLAB_HEIGHT - 1)];
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i)
    halo_offsets[i] = rows[LESSER(halo_row(i), SLAB_HEIGHT - 1)] + inlet->columns[halo_column(inlet, i)];
  if (inlet->has_quads) {
    GLOBAL const uchar* const column = plane + inlet->columns[inlet->body + own_column()];
    UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
      const int row = own_row() + i * THREADS_DOWN;
      if (copies_row(copies, i))
        start_copy((SHARED RealQuad*)(slab + row * ROW_PITCH + inlet->body + own_column()),
                   (GLOBAL const RealQuad*)(column + offsets[i]));
    }
  } else {
    PRIVATE_FOR (int x = 0; x < 4; ++x) {
      const int column = single_column(inlet, x);
      GLOBAL const uchar* const first = plane + inlet->columns[column];
      UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
        const int row = own_row() + i * THREADS_DOWN;
        if (copies_row(copies, i) && (copies >> COLUMN_BIT(x) & 1))
          start_copy(slab + row * ROW_PITCH + column, (GLOBAL const Real*)(first + offsets[i]));
      }
    }
  }
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i) {
    if (copies >> HALO_BIT(i) & 1)
      start_copy(slab + halo_row(i) * ROW_PITCH + halo_column(inlet, i),
                 (GLOBAL const Real*)(plane + halo_offsets[i]));
  }
}

// Once a thread's copies have arrived, it puts `fill` over those that lie outside the image.
FUNCTION void pad_copied_slab(SHARED Real* slab, const Inlet* inlet, int behind, Real fill) {
  const Rectangle inside = inside_of_slab(inlet, behind);
  if (covers_slab(inside)) return;
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i) {
    if (halo_row(i) < SLAB_HEIGHT && !contains(inside, halo_row(i), halo_column(inlet, i)))
      slab[halo_row(i) * ROW_PITCH + halo_column(inlet, i)] = fill;
  }
  if (inlet->has_quads) {
    const Real fills[4] = {fill, fill, fill, fill};
    UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
      const int row = own_row() + i * THREADS_DOWN;
      if (row < SLAB_HEIGHT && !contains(inside, row, inlet->body))
        *(SHARED RealQuad*)(slab + row * ROW_PITCH + inlet->body + own_column()) = quad_of(fills);
    }
  } else {
    PRIVATE_FOR (int x = 0; x < 4; ++x) {
      const int column = single_column(inlet, x);
      UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
        const int row = own_row() + i * THREADS_DOWN;
        if (row < SLAB_HEIGHT && !contains(inside, row, column)) slab[row * ROW_PITCH + column] = fill;
      }
    }
  }
}
