// Brings slabs into shared memory without registers, where the samples need no conversion.

#include "dialect/async_copy.cl"

FUNCTION void start_copying_slab(SHARED Real* slab, const Inlet* inlet, int behind) {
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
      if (row < SLAB_HEIGHT)
        start_copy((SHARED RealQuad*)(slab + row * ROW_PITCH + inlet->body + own_column()),
                   (GLOBAL const RealQuad*)(column + offsets[i]));
    }
  } else {
    PRIVATE_FOR (int x = 0; x < 4; ++x) {
      const int column = single_column(inlet, x);
      GLOBAL const uchar* const first = plane + inlet->columns[column];
      UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
        const int row = own_row() + i * THREADS_DOWN;
        if (row < SLAB_HEIGHT)
          start_copy(slab + row * ROW_PITCH + column, (GLOBAL const Real*)(first + offsets[i]));
      }
    }
  }
  UNROLLED_FOR (int i = 0; i < OWN_HALO_SAMPLES; ++i) {
    if (halo_row(i) < SLAB_HEIGHT)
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
