// Filters in one pass over memory, while a group marches down a strip of an image or through a pillar of a
// volume. Each step brings a slab into shared memory: ROWS rows of the strip, or one plane of the pillar. The
// next slab is on its way meanwhile. Sums along the axis of the march wait in a ring of registers.
//
// A row holds CHANNELS items of the batch, sample by sample in turn, so the taps along x are that far apart.
// Takes: CHANNELS, IS_PRODUCT, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, LONGEST_MARCH, PHASE, ROWS.
// Takes: THREADS_ACROSS.

#define IS_VOLUME (KERNEL_DEPTH > 1)
#define THREADS_DOWN (THREADS / THREADS_ACROSS)
#define TILE_WIDTH (4 * THREADS_ACROSS)
#define SLAB_WIDTH (4 * CEIL_DIV(PHASE + TILE_WIDTH + (KERNEL_WIDTH - 1) * CHANNELS, 4))
#define SLAB_HEIGHT (IS_VOLUME ? ROWS * THREADS_DOWN + KERNEL_HEIGHT - 1 : ROWS)
#define OWN_SLAB_ROWS CEIL_DIV(SLAB_HEIGHT, THREADS_DOWN)
#define TABLE_ROWS (IS_VOLUME ? SLAB_HEIGHT : LONGEST_MARCH + KERNEL_HEIGHT + ROWS)
#define TABLE_PLANES (IS_VOLUME ? LONGEST_MARCH + KERNEL_DEPTH : 0)
#define RING (IS_VOLUME ? KERNEL_DEPTH : KERNEL_HEIGHT)
#define LAG (RING - 1)
#define ROW_PITCH SLAB_WIDTH
#define LINE_LENGTH (SLAB_WIDTH - TILE_WIDTH + 4)

#include "dialect/private_loops.cl"
#include "dialect/bytes.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"
#include "convolve/parts/zero_taps.cl"
#include "convolve/march/column.cl"
#include "convolve/march/slab.cl"
#include "convolve/march/sums.cl"
#include "convolve/march/outlet.cl"

// `first` counts the rows that the march has left behind.
FUNCTION void filter_strip(SHARED const Real* slab, const OwnTaps* taps, Real* ring, Outlet* outlet,
                           const Frame* frame, int first) {
  UNROLLED_FOR (int row = 0; row < ROWS; ++row) {
    Real line[LINE_LENGTH], sums[4];
    read_line(line, slab + row * SLAB_WIDTH + own_column());
    if (IS_PRODUCT) {
      Real along_x[4];
      filter_line(along_x, line, taps);
      turn_ring(sums, ring, along_x, taps, FIRST_Y_TAP);
    } else {
      turn_ring_by_rows(sums, ring, line, taps, 0);
    }
    store_row(sums, outlet, outlet->quad, frame, 0, first + row - LAG);
    outlet->quad += frame->y.output_stride >> 2;
  }
}

FUNCTION void filter_plane_along_x(SHARED Real* filtered, SHARED const Real* slab, const OwnTaps* taps) {
  UNROLLED_FOR (int i = 0; i < OWN_SLAB_ROWS; ++i) {
    const int row = own_row() + i * THREADS_DOWN;
    if (row >= SLAB_HEIGHT) continue;
    Real line[LINE_LENGTH], sums[4];
    read_line(line, slab + row * SLAB_WIDTH + own_column());
    filter_line(sums, line, taps);
    *(SHARED RealQuad*)(filtered + row * TILE_WIDTH + own_column()) = quad_of(sums);
  }
}

FUNCTION void filter_pillar(SHARED const Real* filtered, const OwnTaps* taps, Real* rings, Outlet* outlet,
                            const Frame* frame, int plane) {
  Real along_y[4 * ROWS];
  filter_columns(along_y, filtered + own_row() * ROWS * TILE_WIDTH + own_column(), taps);
  UNROLLED_FOR (int row = 0; row < ROWS; ++row) {
    Real sums[4];
    turn_ring(sums, rings + 4 * RING * row, along_y + 4 * row, taps, FIRST_Z_TAP);
    store_row(sums, outlet, outlet->quad + row * (frame->y.output_stride >> 2), frame, plane - LAG, row);
  }
  outlet->quad += frame->z.output_stride >> 2;
}

FUNCTION void filter_pillar_by_rows(SHARED const Real* slab, const OwnTaps* taps, Real* rings, Outlet* outlet,
                                    const Frame* frame, int plane) {
  Real sums[4 * ROWS];
  UNROLLED_FOR (int i = 0; i < ROWS + KERNEL_HEIGHT - 1; ++i) {
    Real line[LINE_LENGTH];
    read_line(line, slab + (own_row() * ROWS + i) * SLAB_WIDTH + own_column());
    UNROLLED_FOR (int row = 0; row < ROWS; ++row) {
      if (i >= row && i - row < KERNEL_HEIGHT)
        turn_ring_by_rows(sums + 4 * row, rings + 4 * RING * row, line, taps, i - row);
    }
  }
  UNROLLED_FOR (int row = 0; row < ROWS; ++row) {
    store_row(sums + 4 * row, outlet, outlet->quad + row * (frame->y.output_stride >> 2), frame, plane - LAG,
              row);
  }
  outlet->quad += frame->z.output_stride >> 2;
}

KERNEL faltung_convolve_march(GLOBAL const Input* RESTRICT source, GLOBAL Output* RESTRICT output, OTHERS,
                              Margins margins, GLOBAL const Real* RESTRICT stack, const Frame frame,
                              const uint batch, const uint pads, const Real fill, const MarchTaps given) {
  DECLARE_SHARED(Real, slab);
  SHARED Real* const filtered = slab + SLAB_HEIGHT * SLAB_WIDTH;
  SHARED Index* const tables =
      (SHARED Index*)(filtered + (IS_VOLUME && IS_PRODUCT ? SLAB_HEIGHT * TILE_WIDTH : 0));
  Corner corner = locate_tile(&frame, group_index());
  corner.item *= CHANNELS;
  Inlet inlet;
  open_inlet(&inlet, source, tables, margins, &frame, corner, batch);
  const Destination arrays = {output, first_other, second_other};
  Outlet outlet;
  open_outlet(&outlet, arrays, &frame, corner, batch, 0, IS_VOLUME ? own_row() * ROWS : 0, own_column());
  OwnTaps taps;
  take_taps(&taps, &given, stack, &frame, corner, batch);
  Real rings[4 * RING * (IS_VOLUME ? ROWS : 1)];
  UNROLLED_FOR (int i = 0; i < 4 * RING * (IS_VOLUME ? ROWS : 1); ++i) rings[i] = 0;
  const int stride = IS_VOLUME ? 1 : ROWS;
  const int steps = CEIL_DIV((IS_VOLUME ? outlet.planes : outlet.rows) + LAG, stride);

  synchronize_group();
  Fetched fetched;
  fetch_slab(&fetched, &inlet, 0);
  ROLLED_FOR (int step = 0; step < BARRIER_ROUNDS(steps); ++step) {
    put_slab(slab, &fetched, &inlet, step * stride, pads != 0, fill);
    if (step + 1 < steps) fetch_slab(&fetched, &inlet, (step + 1) * stride);
    synchronize_group();
    if (IS_VOLUME && IS_PRODUCT) filter_plane_along_x(filtered, slab, &taps);
    if (IS_VOLUME && !IS_PRODUCT) filter_pillar_by_rows(slab, &taps, rings, &outlet, &frame, step);
    if (!IS_VOLUME) filter_strip(slab, &taps, rings, &outlet, &frame, step * stride);
    synchronize_group();
    if (IS_VOLUME && IS_PRODUCT) filter_pillar(filtered, &taps, rings, &outlet, &frame, step);
  }
}
