// Sums directly the tiles that entry/bands.cl left in doubt: those that an infinity reaches and, to INTERPOLATE, those
// with weights too small to divide by. Each thread has four outputs of a row. The kernel's size is a run-time
// argument, so one program serves all.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "arith/compensated_sum.cl"
#include "arith/worklist.cl"

#define SUMS (INTERPOLATE ? 8 : 4)  // The weights follow the outputs.
#define SHARED_WIDTH (TILE_WIDTH + CHUNK_WIDTH)
#define SAMPLES ((TILE_HEIGHT + CHUNK_HEIGHT - 1) * SHARED_WIDTH)

typedef struct {
  Real samples[INTERPOLATE ? 2 * SAMPLES : SAMPLES];  // Then 0 where one is missing, and else 1.
  Real taps[CHUNK_HEIGHT * CHUNK_WIDTH];
  WorklistEntry claimed;
  uint filled_chunks;  // One past the last chunk that has a sample.
} Workspace;

FUNCTION void load_chunk(SHARED Workspace* shared, SOURCE source, Margins margins, GLOBAL const Real* taps,
                         const Frame* frame, Window window, int height, int width, int chunk, Real fill) {
  Real samples[CEIL_DIV(SAMPLES, THREADS)];
  UNROLL for (int i = 0; i < CEIL_DIV(SAMPLES, THREADS); ++i) {
    const uint item = min(i * THREADS + thread_index(), SAMPLES - 1U);
    samples[i] = load_sample(source, place_of(frame, margins, window, item / SHARED_WIDTH, item % SHARED_WIDTH), fill);
  }
  bool is_filled = false;
  UNROLL for (int i = 0; i < CEIL_DIV(SAMPLES, THREADS); ++i) {
    const uint item = i * THREADS + thread_index();
    if (item >= SAMPLES) continue;
    const bool is_missing = INTERPOLATE && samples[i] != samples[i];
    shared->samples[item] = is_missing ? 0 : samples[i];
    if (INTERPOLATE) shared->samples[SAMPLES + item] = !is_missing;
    is_filled |= !is_missing;
  }
  if (is_filled) atomic_max(&shared->filled_chunks, chunk + 1U);
  for (int item = thread_index(); item < CHUNK_HEIGHT * CHUNK_WIDTH; item += THREADS) {
    const int y = item / CHUNK_WIDTH;
    const int x = item % CHUNK_WIDTH;
    shared->taps[item] = y < height && x < width ? taps[y * frame->x.taps + x] : 0;
  }
}

// Taps past `width` are left out, since a zero would turn an infinity into NaN.
FUNCTION void add_row(Real* sums, SHARED const Real* samples, SHARED const Real* taps, int width) {
  Real line[8];
  unpack_quad(*(SHARED const RealQuad*)samples, line + 4);
  UNROLL for (int x = 0; x < CHUNK_WIDTH; x += 4) {
    if (x >= width) break;
    Real four[4];
    unpack_quad(*(SHARED const RealQuad*)(taps + x), four);
    UNROLL for (int i = 0; i < 4; ++i) line[i] = line[4 + i];
    unpack_quad(*(SHARED const RealQuad*)(samples + x + 4), line + 4);
    UNROLL for (int tap = 0; tap < 4; ++tap) {
      if (x + tap >= width) break;
      UNROLL for (int i = 0; i < 4; ++i) sums[i] = fma(line[tap + i], four[tap], sums[i]);
    }
  }
}

FUNCTION void add_chunk(Real* sums, SHARED const Workspace* shared, int own, int height, int width) {
  PRIVATE_LOOP for (int y = 0; y < height; ++y) {
    UNROLL for (int layer = 0; layer < SUMS / 4; ++layer) {
      add_row(sums + 4 * layer, shared->samples + layer * SAMPLES + own + y * SHARED_WIDTH, shared->taps + y * CHUNK_WIDTH, width);
    }
  }
}

KERNEL faltung_resum(SOURCE source, GLOBAL Output* RESTRICT output, Margins margins, GLOBAL const Real* RESTRICT taps,
                     GLOBAL Worklist* list, const Frame frame, const uint tiles, const Real fill, const Real tap_sum) {
  DECLARE_SHARED(Workspace, shared);
  const int row = thread_index() / (TILE_WIDTH / 4);
  const int column = thread_index() % (TILE_WIDTH / 4) * 4;
  const int across = CEIL_DIV(frame.x.taps, CHUNK_WIDTH);
  const int down = CEIL_DIV(frame.y.taps, CHUNK_HEIGHT);
  KEEP_ROLLED for (;;) {
    if (thread_index() == 0) {
      shared->claimed = claim(list, tiles);
      shared->filled_chunks = 0;
    }
    synchronize_group();
    if (shared->claimed.reasons == 0) break;
    const Corner corner = locate_tile(&frame, shared->claimed.queued);
    Real totals[8];
    Real block[8];
    UNROLL for (int i = 0; i < 8; ++i) totals[i] = block[i] = 0;
    KEEP_ROLLED for (int chunk = 0; chunk < ROUNDS(frame.z.taps * down * across); ++chunk) {
      const int x = chunk % across * CHUNK_WIDTH;
      const int y = chunk / across % down * CHUNK_HEIGHT;
      const int z = chunk / across / down;
      const int height = LESSER(frame.y.taps - y, CHUNK_HEIGHT);
      const int width = LESSER(frame.x.taps - x, CHUNK_WIDTH);
      load_chunk(shared, source, margins, taps + (z * frame.y.taps + y) * frame.x.taps + x, &frame,
                 window_at(&frame, margins, corner, z, y, x), height, width, chunk, fill);
      synchronize_group();
      const int rows = shared->filled_chunks > chunk ? height : 0;
      if (width == CHUNK_WIDTH) {
        add_chunk(block, shared, row * SHARED_WIDTH + column, rows, CHUNK_WIDTH);
      } else {
        add_chunk(block, shared, row * SHARED_WIDTH + column, rows, width);
      }
      UNROLL for (int i = 0; i < SUMS; ++i) carry_block(totals + i, block + i);
      synchronize_group();
    }
    GLOBAL Output* const first = output + output_offset(&frame, corner) + row * frame.y.output_stride;
    UNROLL for (int i = 0; i < 4; ++i) {
      const Real result = INTERPOLATE ? interpolated(totals[i], totals[4 + i], tap_sum) : totals[i];
      if (row < outputs_from(&frame.y, corner.y) && column + i < outputs_from(&frame.x, corner.x)) {
        first[(column + i) * frame.x.output_stride] = to_output(result);
      }
    }
  }
}
