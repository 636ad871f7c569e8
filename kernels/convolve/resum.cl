// Sums directly the tiles that convolve/bands.cl left in doubt: those that an infinity reaches, those that
// flushing took too much from and, to INTERPOLATE, those with weights too small to divide by. Each thread has
// RUN outputs of a row. The kernel's size is a run-time argument, so one program serves all.
// Takes: CHUNK_HEIGHT, CHUNK_WIDTH, INTERPOLATE, TILE_HEIGHT, TILE_WIDTH.

#include "dialect/private_loops.cl"
#include "arith/element.cl"
#include "convolve/parts/frame.cl"
#include "convolve/parts/memory_source.cl"
#include "convolve/parts/sample.cl"
#include "convolve/parts/store.cl"
#include "arith/compensated_sum.cl"
#include "convolve/checks/worklist.cl"

#define RUN 8
#define SUMS (INTERPOLATE ? 2 * RUN : RUN)  // The weights follow the outputs.
#define SHARED_WIDTH \
  (TILE_WIDTH + CHUNK_WIDTH + 4)  // The padding keeps neighbouring rows in different banks.
#define SHARED_HEIGHT (TILE_HEIGHT + CHUNK_HEIGHT - 1)
#define SAMPLES (SHARED_HEIGHT * SHARED_WIDTH)
#define LOADED_WIDTH (TILE_WIDTH + CHUNK_WIDTH)
#define LOADS CEIL_DIV(SHARED_HEIGHT* LOADED_WIDTH, THREADS)
#define TAP_LOADS (CHUNK_HEIGHT * CHUNK_WIDTH / THREADS)

typedef struct {
  Real samples[INTERPOLATE ? 2 * SAMPLES : SAMPLES];  // Then 0 where one is missing, and else 1.
  Real taps[CHUNK_HEIGHT * CHUNK_WIDTH];
  WorklistEntry claimed;
  uint filled_chunks;  // One past the last chunk that has a sample.
} Workspace;

// Of a thread's load number i. Those past the last row repeat it.
FUNCTION int loaded_row(int i) {
  return min((i * THREADS + thread_index()) / LOADED_WIDTH, SHARED_HEIGHT - 1U);
}
FUNCTION int loaded_column(int i) { return (i * THREADS + thread_index()) % LOADED_WIDTH; }

FUNCTION void load_chunk(SHARED Workspace* shared, SOURCE source, Margins margins, GLOBAL const Real* taps,
                         const Frame* frame, Window window, int height, int width, int chunk, Real fill) {
  Real own_taps[TAP_LOADS];
  UNROLLED_FOR (int i = 0; i < TAP_LOADS; ++i) {
    const int y = (i * THREADS + thread_index()) / CHUNK_WIDTH;
    const int x = (i * THREADS + thread_index()) % CHUNK_WIDTH;
    own_taps[i] = y < height && x < width ? taps[y * frame->x.taps + x] : 0;
  }
  Real samples[LOADS];
  if (is_interior(frame, window, SHARED_HEIGHT, LOADED_WIDTH)) {
    GLOBAL const Input* const first = source + first_offset(frame, window);
    UNROLLED_FOR (int i = 0; i < LOADS; ++i) {
      samples[i] =
          to_real(first[loaded_row(i) * frame->y.input_stride + loaded_column(i) * frame->x.input_stride]);
    }
  } else {
    UNROLLED_FOR (int i = 0; i < LOADS; ++i) {
      samples[i] =
          load_sample(source, place_of(frame, margins, window, loaded_row(i), loaded_column(i)), fill);
    }
  }
  bool is_filled = false;
  UNROLLED_FOR (int i = 0; i < LOADS; ++i) {
    if (i * THREADS + thread_index() >= SHARED_HEIGHT * LOADED_WIDTH) continue;
    SHARED Real* const slot = shared->samples + loaded_row(i) * SHARED_WIDTH + loaded_column(i);
    const bool is_missing = INTERPOLATE && samples[i] != samples[i];
    *slot = is_missing ? 0 : samples[i];
    if (INTERPOLATE) slot[SAMPLES] = !is_missing;
    is_filled |= !is_missing;
  }
  if (is_filled) atomic_max(&shared->filled_chunks, chunk + 1U);
  UNROLLED_FOR (int i = 0; i < TAP_LOADS; ++i) shared->taps[i * THREADS + thread_index()] = own_taps[i];
}

// Taps past `width` are left out, since a zero would turn an infinity into NaN.
FUNCTION void add_row(Real* sums, SHARED const Real* samples, SHARED const Real* taps, int width) {
  Real line[RUN + 4];
  UNROLLED_FOR (int i = 0; i < RUN; i += 4) unpack_quad(*(SHARED const RealQuad*)(samples + i), line + 4 + i);
  UNROLLED_FOR (int x = 0; x < CHUNK_WIDTH; x += 4) {
    if (x >= width) break;
    Real four[4];
    unpack_quad(*(SHARED const RealQuad*)(taps + x), four);
    UNROLLED_FOR (int i = 0; i < RUN; ++i) line[i] = line[4 + i];
    unpack_quad(*(SHARED const RealQuad*)(samples + x + RUN), line + RUN);
    UNROLLED_FOR (int tap = 0; tap < 4; ++tap) {
      if (x + tap >= width) break;
      UNROLLED_FOR (int i = 0; i < RUN; ++i) sums[i] = fma(line[tap + i], four[tap], sums[i]);
    }
  }
}

FUNCTION void add_chunk(Real* sums, SHARED const Workspace* shared, int own, int height, int width) {
  PRIVATE_FOR (int y = 0; y < height; ++y) {
    UNROLLED_FOR (int layer = 0; layer < SUMS / RUN; ++layer) {
      add_row(sums + RUN * layer, shared->samples + layer * SAMPLES + own + y * SHARED_WIDTH,
              shared->taps + y * CHUNK_WIDTH, width);
    }
  }
}

KERNEL faltung_convolve_resum(SOURCE source, GLOBAL Output* RESTRICT output, OTHERS, Margins margins,
                              GLOBAL const Real* RESTRICT stack, GLOBAL Worklist* list, const Frame frame,
                              const uint tiles, const Real fill) {
  DECLARE_SHARED(Workspace, shared);
  const Destination arrays = {output, first_other, second_other};
  await_earlier_kernel();
  const int row = thread_index() % TILE_HEIGHT;
  const int column = thread_index() / TILE_HEIGHT * RUN;
  const int across = CEIL_DIV(frame.x.taps, CHUNK_WIDTH);
  const int down = CEIL_DIV(frame.y.taps, CHUNK_HEIGHT);
  ROLLED_FOR (;;) {
    if (thread_index() == 0) {
      shared->claimed = claim(list, tiles);
      shared->filled_chunks = 0;
    }
    synchronize_group();
    if (shared->claimed.request.reasons == 0) break;
    const Corner corner = locate_tile(&frame, shared->claimed.queued);
    GLOBAL const Real* const taps = taps_of(&frame, stack, corner.item);
    Real totals[2 * RUN];
    Real block[2 * RUN];
    UNROLLED_FOR (int i = 0; i < 2 * RUN; ++i) totals[i] = block[i] = 0;
    ROLLED_FOR (int chunk = 0; chunk < BARRIER_ROUNDS(frame.z.taps * down * across); ++chunk) {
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
      UNROLLED_FOR (int i = 0; i < SUMS; ++i) carry_block(totals + i, block + i);
      synchronize_group();
    }
    const Real tap_sum = INTERPOLATE ? taps[count_taps(&frame) + SUM_OF_TAPS] : 0;
    const Destination first = moved(destination_of(arrays, &frame, corner), &frame, 0, row, 0);
    UNROLLED_FOR (int i = 0; i < RUN; ++i) {
      const Real result = INTERPOLATE ? interpolated(totals[i], totals[RUN + i], tap_sum) : totals[i];
      store(result, moved(first, &frame, 0, 0, column + i), &frame,
            row < outputs_from(&frame.y, corner.y) && column + i < outputs_from(&frame.x, corner.x));
    }
  }
}
