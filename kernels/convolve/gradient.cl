// Partial sums of the kernel's gradient. A group has one chunk of one kernel's taps and goes through several
// tiles. Each thread keeps the sums of one patch in registers, and shares the tile's blocks of ROWS x 4
// outputs with the other LANES threads of its patch.
// Takes: BLOCKS_ACROSS, LANES, PATCHES_ACROSS, PATCHES_DOWN, PATCH_HEIGHT, PATCH_WIDTH, ROWS, TILE_HEIGHT.
// Takes: OUTPUT_TYPE.

#define TILE_WIDTH (4 * BLOCKS_ACROSS)
#define CHUNK_HEIGHT (PATCHES_DOWN * PATCH_HEIGHT)
#define CHUNK_WIDTH (PATCHES_ACROSS * PATCH_WIDTH)
#define PATCHES (PATCHES_DOWN * PATCHES_ACROSS)
#define PATCH_TAPS (PATCH_HEIGHT * PATCH_WIDTH)
#define SHARED_HEIGHT (TILE_HEIGHT + CHUNK_HEIGHT - 1)
#define SHARED_WIDTH (4 * CEIL_DIV(TILE_WIDTH + CHUNK_WIDTH - 1, 4))
#define TILE_OUTPUTS (TILE_HEIGHT * TILE_WIDTH)
#define BLOCKS (TILE_OUTPUTS / (4 * ROWS))
#define ROW_QUADS CEIL_DIV(PATCH_WIDTH + 3, 4)

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/tile_load.cl"

FUNCTION Real weight_of(Output stored) {
  if (OUTPUT_IS_HALF) return half_bits_to_float((ushort)stored);
  if (OUTPUT_IS_BOOL) return stored != 0;
  return (Real)stored;
}

// The first `height` x `width` of a tile of the cotangent.
FUNCTION void load_weights(SHARED Real* weights, GLOBAL const Output* RESTRICT first, const Frame* frame,
                           int height, int width) {
  const int row = thread_index() / TILE_WIDTH, column = thread_index() % TILE_WIDTH;
  GLOBAL const Output* line = first + row * frame->y.output_stride + column * frame->x.output_stride;
  GLOBAL const Output* cursor = line;
  Output stored[TILE_OUTPUTS / THREADS];
  UNROLLED_FOR (int i = 0; i < TILE_OUTPUTS / THREADS; ++i) {
    const bool exists = row + i * THREADS / TILE_WIDTH < height && column + i * THREADS % TILE_WIDTH < width;
    stored[i] = 0;
    if (exists) stored[i] = *cursor;
    if ((i + 1) * THREADS % TILE_WIDTH == 0) {
      cursor = line += CEIL_DIV(THREADS, TILE_WIDTH) * frame->y.output_stride;
    } else {
      cursor += THREADS * frame->x.output_stride;
    }
  }
  UNROLLED_FOR (int i = 0; i < TILE_OUTPUTS / THREADS; ++i)
    weights[i * THREADS + thread_index()] = weight_of(stored[i]);
}

// Each row of samples is loaded once, for all the rows of weights that it meets.
FUNCTION void add_block(Real* sums, SHARED const Real* samples, SHARED const Real* weights) {
  Real block[4 * ROWS];
  UNROLLED_FOR (int row = 0; row < ROWS; ++row)
    unpack_quad(*(SHARED const RealQuad*)(weights + row * TILE_WIDTH), block + 4 * row);
  UNROLLED_FOR (int y = 0; y < ROWS + PATCH_HEIGHT - 1; ++y) {
    Real line[4 * ROW_QUADS];
    UNROLLED_FOR (int quad = 0; quad < ROW_QUADS; ++quad)
      unpack_quad(*(SHARED const RealQuad*)(samples + y * SHARED_WIDTH + 4 * quad), line + 4 * quad);
    UNROLLED_FOR (int i = 0; i < 4 * ROWS; ++i) {
      const int tap_row = y - i / 4;
      if (tap_row < 0 || tap_row >= PATCH_HEIGHT) continue;
      Real* const own = sums + tap_row * PATCH_WIDTH;
      UNROLLED_FOR (int x = 0; x < PATCH_WIDTH; ++x) own[x] = fma(block[i], line[x + i % 4], own[x]);
    }
  }
}

// A block at the output's edge is cut, not padded, since a zero weight would spread NaN.
FUNCTION void add_cut_block(Real* sums, SHARED const Real* samples, SHARED const Real* weights, int height,
                            int width) {
  PRIVATE_FOR (int i = 0; i < 4 * ROWS; ++i) {
    if (i / 4 >= height || i % 4 >= width) continue;
    const Real weight = weights[i / 4 * TILE_WIDTH + i % 4];
    SHARED const Real* const window = samples + i / 4 * SHARED_WIDTH + i % 4;
    UNROLLED_FOR (int tap = 0; tap < PATCH_TAPS; ++tap)
      sums[tap] = fma(weight, window[tap / PATCH_WIDTH * SHARED_WIDTH + tap % PATCH_WIDTH], sums[tap]);
  }
}

FUNCTION void add_tile(Real* sums, SHARED const Real* samples, SHARED const Real* weights, int height,
                       int width) {
  const int patch = thread_index() / LANES;
  samples += patch / PATCHES_ACROSS * PATCH_HEIGHT * SHARED_WIDTH + patch % PATCHES_ACROSS * PATCH_WIDTH;
  PRIVATE_FOR (int turn = 0; turn < CEIL_DIV(BLOCKS, LANES); ++turn) {
    const uint block = turn * LANES + thread_index() % LANES;
    const int row = block / BLOCKS_ACROSS * ROWS, column = block % BLOCKS_ACROSS * 4;
    if (patch >= PATCHES || row >= height || column >= width) continue;
    SHARED const Real* const own_samples = samples + row * SHARED_WIDTH + column;
    SHARED const Real* const own_weights = weights + row * TILE_WIDTH + column;
    if (row + ROWS <= height && column + 4 <= width) {
      add_block(sums, own_samples, own_weights);
    } else {
      add_cut_block(sums, own_samples, own_weights, height - row, width - column);
    }
  }
}

// Leaves, for each tap of a patch, the sums over each eight threads.
FUNCTION void add_octets(SHARED Real* octets, SHARED Real* staged, const Real* sums) {
  ROLLED_FOR (int turn = 0; turn < CEIL_DIV(PATCH_TAPS, 8); ++turn) {
    synchronize_group();
    UNROLLED_FOR (int tap = 0; tap < PATCH_TAPS; ++tap) {
      if (tap / 8 == turn) staged[tap % 8 * THREADS + thread_index()] = sums[tap];
    }
    synchronize_group();
    const RealQuad a = ((SHARED const RealQuad*)staged)[2 * thread_index()];
    const RealQuad b = ((SHARED const RealQuad*)staged)[2 * thread_index() + 1];
    octets[turn * THREADS + thread_index()] = ((a.x + a.y) + (a.z + a.w)) + ((b.x + b.y) + (b.z + b.w));
  }
  synchronize_group();
}

// `plane` has the taps of one z, and the chunk starts at (`top`, `left`) in it.
FUNCTION void store_chunk(GLOBAL Real* plane, SHARED const Real* octets, const Frame* frame, int top,
                          int left) {
  PRIVATE_FOR (int turn = 0; turn < CEIL_DIV(CHUNK_HEIGHT * CHUNK_WIDTH, THREADS); ++turn) {
    const int y = (turn * THREADS + thread_index()) / CHUNK_WIDTH;
    const int x = (turn * THREADS + thread_index()) % CHUNK_WIDTH;
    if (y >= CHUNK_HEIGHT || top + y >= frame->y.taps || left + x >= frame->x.taps) continue;
    const int patch = y / PATCH_HEIGHT * PATCHES_ACROSS + x / PATCH_WIDTH;
    const int tap = y % PATCH_HEIGHT * PATCH_WIDTH + x % PATCH_WIDTH;
    Real sum = 0;
    UNROLLED_FOR (int i = 0; i < LANES / 8; ++i) sum += octets[tap * (THREADS / 8) + patch * (LANES / 8) + i];
    plane[(top + y) * frame->x.taps + left + x] = sum;
  }
}

// Each kernel has `tiles`, of which a group takes `turns`. The groups that read the same tiles are
// neighbours.
KERNEL faltung_convolve_gradient(SOURCE source, GLOBAL const Output* RESTRICT cotangent,
                                 GLOBAL Real* RESTRICT partial_sums, Margins margins, const Frame frame,
                                 const Real fill, const uint tiles, const uint turns) {
  DECLARE_SHARED(Real, weights);
  SHARED Real* const samples = weights + TILE_OUTPUTS;
  const uint across = CEIL_DIV(frame.x.taps, CHUNK_WIDTH), down = CEIL_DIV(frame.y.taps, CHUNK_HEIGHT);
  const int left = group_index() % across * CHUNK_WIDTH;
  const int top = group_index() / across % down * CHUNK_HEIGHT;
  const int z = group_index() / (across * down) % frame.z.taps;
  const uint share = group_index() / (across * down * frame.z.taps);
  const uint first_tile = share / frame.stack.count * turns;

  Real sums[PATCH_TAPS];
  UNROLLED_FOR (int tap = 0; tap < PATCH_TAPS; ++tap) sums[tap] = 0;
  ROLLED_FOR (int turn = 0; turn < BARRIER_ROUNDS(turns); ++turn) {
    Corner corner = locate_tile(&frame, min(first_tile + turn, tiles - 1));
    corner.item = (uint)corner.item * frame.stack.count + share % frame.stack.count;
    const int height = first_tile + turn < tiles ? outputs_from(&frame.y, corner.y) : 0;
    const int width = outputs_from(&frame.x, corner.x);
    Reader reader = {READS_SAMPLES, false};
    synchronize_group();
    load_weights(weights, cotangent + output_offset(&frame, corner), &frame, height, width);
    load_tile(samples, &reader, source, margins, &frame, window_at(&frame, margins, corner, z, top, left),
              fill);
    synchronize_group();
    add_tile(sums, samples, weights, height, width);
  }
  SHARED Real* const octets = weights + 8 * THREADS;
  add_octets(octets, weights, sums);
  store_chunk(partial_sums + ((Index)share * frame.z.taps + z) * frame.y.taps * frame.x.taps, octets, &frame,
              top, left);
}
