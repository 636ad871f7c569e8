// A march whose sums are matrix products. A block is four rows of an image, or two rows in each of two planes
// of a volume. A team takes 32 columns of a block of samples as its left matrix, and the taps that lead from
// there to one block of outputs as its right matrix, which is a Toeplitz matrix along every axis. Each thread
// ends with four neighbouring sums in one row of that block.
// Takes: BLOCKS, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH, LONGEST_MARCH, PHASE.
// Takes: MATRICES, THREADS_ACROSS.

#define IS_VOLUME (KERNEL_DEPTH > 1)
#define BLOCK_DEPTH (IS_VOLUME ? 2 : 1)
#define BLOCK_HEIGHT (4 / BLOCK_DEPTH)
// A block of samples reaches MATRICES blocks of outputs along the march. In a volume, a block of outputs also
// gathers several blocks of samples along y. A pair of outputs reads SLICES pairs of columns.
#define GATHERED (IS_VOLUME ? CEIL_DIV(KERNEL_HEIGHT + 1, 2) : 1)
#define SLICES CEIL_DIV(KERNEL_WIDTH + 1, 2)
#define EVEN_SLICES (2 * CEIL_DIV(SLICES, 2))
// In each step a team finishes BLOCKS blocks, one below the other.
#define SAMPLE_BLOCKS (BLOCKS + GATHERED - 1)
#define OPEN_BLOCKS (IS_VOLUME ? BLOCKS * MATRICES : BLOCKS + MATRICES - 1)
#define LAG ((IS_VOLUME ? BLOCK_DEPTH : BLOCK_HEIGHT) * (MATRICES - 1))
#define STRIDE (IS_VOLUME ? BLOCK_DEPTH : BLOCK_HEIGHT * BLOCKS)

#define THREADS_DOWN (THREADS / THREADS_ACROSS)
#define TILE_WIDTH (4 * THREADS_ACROSS)
#define LINE_LENGTH (4 * CEIL_DIV(PHASE + 2 * SLICES + 2, 4))
#define SLAB_WIDTH (TILE_WIDTH + LINE_LENGTH - 4)
#define SLAB_HEIGHT (BLOCK_HEIGHT * (SAMPLE_BLOCKS + BLOCKS * (THREADS / TILE_WIDTH - 1)))
// The four parts of a block then lie in different banks.
#define ROW_PITCH (CEIL_DIV(SLAB_WIDTH + 8, 16) * 16 - 8)
#define PLANE_PITCH (CEIL_DIV(SLAB_HEIGHT * ROW_PITCH + 16, 32) * 32 - 16)
#define OWN_SLAB_ROWS CEIL_DIV(SLAB_HEIGHT, THREADS_DOWN)
#define TABLE_ROWS (IS_VOLUME ? SLAB_HEIGHT : LONGEST_MARCH + LAG + STRIDE)
#define TABLE_PLANES (IS_VOLUME ? LONGEST_MARCH + LAG + STRIDE : 0)

#include "dialect/private_loops.cl"
#include "dialect/bytes.cl"
#include "arith/element.cl"
#include "dialect/matrix.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"
#include "convolve/march/column.cl"
#include "convolve/tensor/feed.cl"
#include "convolve/march/outlet.cl"
#include "convolve/tensor/blocks.cl"
#include "convolve/tensor/toeplitz.cl"
#include "convolve/tensor/products.cl"
#include "convolve/tensor/non_finite.cl"
#include "convolve/tensor/bands.cl"

// `first` is the first of the rows or planes that are finished.
FUNCTION void close_blocks(float* sums, Outlet* outlet, const Frame* frame, int first) {
  UNROLLED_FOR (int block = 0; block < BLOCKS; ++block) {
    const int row = block * BLOCK_HEIGHT;
    store_row(sums + 4 * block, outlet, outlet->quad + row * (frame->y.output_stride >> 2), frame,
              IS_VOLUME ? first : 0, IS_VOLUME ? row : first + row);
  }
  outlet->quad += STRIDE * ((IS_VOLUME ? frame->z.output_stride : frame->y.output_stride) >> 2);
  UNROLLED_FOR (int i = 0; i < 4 * OPEN_BLOCKS; ++i)
    sums[i] = i < 4 * (OPEN_BLOCKS - BLOCKS) ? sums[i + 4 * BLOCKS] : 0;
}

KERNEL faltung_convolve_tensor(GLOBAL const Input* RESTRICT source, GLOBAL Output* RESTRICT output, OTHERS,
                               Margins margins, GLOBAL const Real* RESTRICT stack, const Frame frame,
                               const uint batch, const uint pads, const Real fill) {
  DECLARE_SHARED(uint, matrices);
  SHARED Real* const buffers = (SHARED Real*)(matrices + 2 * TOEPLITZ_WORDS);
  const Corner corner = locate_tile(&frame, group_index());
  Feed feed;
  open_inlet(&feed.inlet, source, (SHARED Index*)(buffers + 2 * BUFFER_LENGTH), margins, &frame, corner,
             batch);
  const Destination arrays = {output, first_other, second_other};
  const int own_part = thread_index() % 4;
  Outlet outlet;
  open_outlet(&outlet, arrays, &frame, corner, batch, plane_in_block(own_part),
              team_row() + row_in_block(own_part), column_in_tile());
  float sums[4 * OPEN_BLOCKS];
  UNROLLED_FOR (int i = 0; i < 4 * OPEN_BLOCKS; ++i) sums[i] = 0;

  start_feed(&feed, buffers,
             (IS_VOLUME ? outputs_from(&frame.z, corner.z) : outputs_from(&frame.y, corner.y)) + LAG,
             pads != 0, fill);
  Toeplitz toeplitz;
  make_toeplitz(&toeplitz, matrices, taps_of(&frame, stack, corner.item));
  ROLLED_FOR (int step = 0; step < BARRIER_ROUNDS(feed.steps); ++step) {
    receive_step(&feed, step, pads != 0, fill);
    synchronize_group();
    request_step(&feed, step + 1);
    add_slab(sums, buffer_of(&feed, step) + team_row() * ROW_PITCH + column_in_tile(), &toeplitz);
    close_blocks(sums, &outlet, &frame, step * STRIDE - LAG);
  }
}
