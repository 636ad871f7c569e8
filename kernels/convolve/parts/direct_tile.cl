// The direct sum for one tile, in which each thread has ROWS x 4 outputs.
//
// Taps are applied in patches, each fully unrolled. The patches that share one load of shared memory are a
// chunk, which is one patch high and CHUNK_WIDTH wide. A small kernel is a single patch, whose taps are
// launch arguments if the host has them. Patches at the kernel's edge are cut, not padded, since a zero tap
// would spread NaN.
// Takes: CHUNK_WIDTH, FILLS_DIFFER, INTERPOLATE, IS_ONE_PATCH, KERNEL_DEPTH, KERNEL_HEIGHT, KERNEL_WIDTH.
// Takes: MOST_TERMS, PATCH_HEIGHT, PATCH_WIDTH, PHASE, READING, ROWS, STACKED, TAPS_ARE_ARGUMENTS.
// Takes: THREADS_ACROSS.

#define TILE_WIDTH (4 * THREADS_ACROSS)
#define TILE_HEIGHT (ROWS * THREADS / THREADS_ACROSS)
#define SHARED_WIDTH (4 * CEIL_DIV(PHASE + TILE_WIDTH + CHUNK_WIDTH - 1, 4))
#define SHARED_HEIGHT (TILE_HEIGHT + PATCH_HEIGHT - 1)
#define PATCH_TAPS (4 * CEIL_DIV(PATCH_HEIGHT * PATCH_WIDTH, 4))
#define PATCHES_ACROSS CEIL_DIV(KERNEL_WIDTH, PATCH_WIDTH)
#define PATCHES_DOWN CEIL_DIV(KERNEL_HEIGHT, PATCH_HEIGHT)
#define KERNEL_TAPS (KERNEL_DEPTH * KERNEL_HEIGHT * KERNEL_WIDTH)
#define KERNEL_QUADS ((Index)KERNEL_DEPTH * PATCHES_DOWN * PATCHES_ACROSS * (PATCH_TAPS / 4))

#include "arith/compensated_sum.cl"
#include "convolve/parts/zero_taps.cl"
#include "convolve/parts/stencil.cl"
#include "convolve/parts/tile_load.cl"
#include "convolve/parts/tile_store.cl"

typedef struct {
  Real values[TAPS_ARE_ARGUMENTS ? PATCH_TAPS : 1];
} TapArguments;

// Patch after patch in C order.
typedef GLOBAL const RealQuad* RESTRICT TapBuffer;

FUNCTION void apply_stored_patch(Real* sums, SHARED const Real* samples, TapBuffer patch, int height,
                                 int width) {
  Real taps[PATCH_TAPS];
  UNROLLED_FOR (int i = 0; i < PATCH_TAPS / 4; ++i) unpack_quad(patch[i], taps + 4 * i);
  apply_patch(sums, samples, taps, height, width);
}

FUNCTION void apply_chunk(Real* sums, SHARED const Real* samples, TapBuffer patches, int height, int width) {
  int x = 0;
  ROLLED_FOR (; x + PATCH_WIDTH <= width; x += PATCH_WIDTH, patches += PATCH_TAPS / 4) {
    apply_stored_patch(sums, samples + x, patches, height, PATCH_WIDTH);
  }
  if (KERNEL_WIDTH % PATCH_WIDTH != 0 && x < width) {
    apply_stored_patch(sums, samples + x, patches, height, KERNEL_WIDTH % PATCH_WIDTH);
  }
}

FUNCTION void sum_chunks(Real* totals, SHARED Real* tile, int own, Reader* reader, SOURCE source,
                         Margins margins, TapBuffer taps, const Frame* frame, Corner corner, Real fill) {
  const int chunks_across = CEIL_DIV(KERNEL_WIDTH, CHUNK_WIDTH);
  const bool is_long_sum = KERNEL_TAPS > MOST_TERMS;
  Real block[4 * ROWS];
  UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) block[i] = 0;
  ROLLED_FOR (int chunk = 0; chunk < KERNEL_DEPTH * PATCHES_DOWN * chunks_across; ++chunk) {
    const int band = chunk / chunks_across;
    const int x = chunk % chunks_across * CHUNK_WIDTH;
    const int y = band % PATCHES_DOWN * PATCH_HEIGHT;
    synchronize_group();
    load_tile(tile, reader, source, margins, frame,
              window_at(frame, margins, corner, band / PATCHES_DOWN, y, x - PHASE), fill);
    synchronize_group();
    const TapBuffer patches = taps + (Index)(band * PATCHES_ACROSS + x / PATCH_WIDTH) * (PATCH_TAPS / 4);
    const int width = LESSER(KERNEL_WIDTH - x, CHUNK_WIDTH);
    if (KERNEL_HEIGHT % PATCH_HEIGHT == 0 || y + PATCH_HEIGHT <= KERNEL_HEIGHT) {
      apply_chunk(block, tile + own, patches, PATCH_HEIGHT, width);
    } else {
      apply_chunk(block, tile + own, patches, KERNEL_HEIGHT % PATCH_HEIGHT, width);
    }
    if (is_long_sum) {
      UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) carry_block(totals + i, block + i);
    }
  }
  if (!is_long_sum) {
    UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) totals[i] = block[i];
  }
}

FUNCTION void sum_tile(Real* sums, SHARED Real* tile, int own, Reader* reader, SOURCE source, Margins margins,
                       TapBuffer stored_taps, const TapArguments* taps, const Frame* frame, Corner corner,
                       Real fill) {
  UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) sums[i] = 0;
  if (IS_ONE_PATCH) {
    load_tile(tile, reader, source, margins, frame, window_at(frame, margins, corner, 0, 0, -PHASE), fill);
    synchronize_group();
    if (TAPS_ARE_ARGUMENTS) apply_patch(sums, tile + own, taps->values, PATCH_HEIGHT, PATCH_WIDTH);
    if (!TAPS_ARE_ARGUMENTS) apply_stored_patch(sums, tile + own, stored_taps, PATCH_HEIGHT, PATCH_WIDTH);
  } else {
    sum_chunks(sums, tile, own, reader, source, margins, stored_taps, frame, corner, fill);
  }
}

// The kernels of a stack take each tile in turn, so a bank's image and interleaved channels are still in the
// cache.
FUNCTION Corner own_corner(const Frame* frame) {
  if (!STACKED) return locate_tile(frame, group_index());
  const uint tile = round_of(frame, group_index());
  Corner corner = locate_tile(frame, tile);
  corner.item = ((uint)corner.item - tile) * frame->stack.count + group_index();
  return corner;
}

// To INTERPOLATE, a tile that holds NaN is summed a second time, for the weights of its other samples.
FUNCTION void convolve_tile(SHARED Real* tile, SOURCE source, Destination arrays, Margins margins,
                            GLOBAL const Real* RESTRICT stack, TapBuffer patches, const TapArguments* taps,
                            const Frame* frame, Real fill, Real tap_sum) {
  const Corner corner = own_corner(frame);
  GLOBAL const Real* const own_taps = taps_of(frame, stack, corner.item);
  const TapBuffer stored_taps = IS_ONE_PATCH ? (GLOBAL const RealQuad*)own_taps
                                             : patches + kernel_of(frame, corner.item) * KERNEL_QUADS;
  if (FILLS_DIFFER && !TAPS_ARE_ARGUMENTS) fill = own_taps[KERNEL_TAPS + FILL_OF_TAPS];
  if (INTERPOLATE && !TAPS_ARE_ARGUMENTS) tap_sum = own_taps[KERNEL_TAPS + SUM_OF_TAPS];
  const int row = thread_index() / THREADS_ACROSS * ROWS;
  const int column = thread_index() % THREADS_ACROSS * 4;
  const int own = row * SHARED_WIDTH + column;
  SHARED uint* const holds_nan = (SHARED uint*)(tile + SHARED_HEIGHT * SHARED_WIDTH);
  if (INTERPOLATE && thread_index() == 0) *holds_nan = 0;
  Real sums[4 * ROWS];
  Reader reader = {INTERPOLATE ? READS_VALUES : READING, false};
  sum_tile(sums, tile, own, &reader, source, margins, stored_taps, taps, frame, corner, fill);
  if (INTERPOLATE) {
    if (reader.met_nan) atomic_or(holds_nan, 1U);
    synchronize_group();
    MAY_SKIP_UNLESS (*holds_nan) {
      Real weights[4 * ROWS];
      reader.reading = READS_WEIGHTS;
      sum_tile(weights, tile, own, &reader, source, margins, stored_taps, taps, frame, corner, fill);
      UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i)
        sums[i] = *holds_nan ? interpolated(sums[i], weights[i], tap_sum) : sums[i];
    }
  }
  store_tile(sums, tile, arrays, frame, corner, row, column);
}
