// Follows another kernel, and returns at once unless that raised the alarm. It then looks, tile by tile, for
// exceptional samples. Outputs that a NaN reaches become NaN; a tile that an infinite or huge sample reaches is
// summed again directly. To INTERPOLATE, so is a tile with both NaN and other samples, together with the weights of
// those others. The kernel's size is a run-time argument, so one program serves all.

#include "arith/element.cl"
#include "arith/frame.cl"
#include "arith/memory_source.cl"
#include "arith/sample.cl"
#include "arith/compensated_sum.cl"

#define OUTPUTS (TILE_HEIGHT * TILE_WIDTH / THREADS)
#define SUMS (INTERPOLATE ? 2 * OUTPUTS : OUTPUTS)  // The weights follow the outputs.
#define SHARED_WIDTH (TILE_WIDTH + CHUNK_WIDTH - 1)
#define SHARED_HEIGHT (TILE_HEIGHT + CHUNK_HEIGHT - 1)
#define SCAN_WIDTH (TILE_HEIGHT > 1 ? 64 : THREADS)

typedef struct {
  Real samples[SHARED_HEIGHT * SHARED_WIDTH];
  uint rows_with_nan[TILE_WIDTH];  // For each column of outputs, a bit for each row.
  uint findings;
} Workspace;

#define FOUND_NAN 1U
#define FOUND_NUMBER 2U
#define FOUND_HUGE 4U

FUNCTION uint rows_reached(int row, int taps) {
  return (~0U >> (31 - LESSER(row, 31))) & (~0U << GREATER(row - taps + 1, 0));
}

FUNCTION void scan_plane(SHARED Workspace* shared, SOURCE source, Margins margins, const Frame* frame, Window window,
                         Real fill) {
  for (int column = thread_index() % SCAN_WIDTH; column < TILE_WIDTH + frame->x.taps - 1; column += SCAN_WIDTH) {
    uint reached = 0;
    uint findings = 0;
    for (int row = thread_index() / SCAN_WIDTH; row < TILE_HEIGHT + frame->y.taps - 1; row += THREADS / SCAN_WIDTH) {
      const Real sample = load_sample(source, place_of(frame, margins, window, row, column), fill);
      reached |= sample != sample ? rows_reached(row, frame->y.taps) : 0;
      findings |= sample != sample ? FOUND_NAN : is_exceptional(sample) ? FOUND_HUGE : FOUND_NUMBER;
    }
    if (INTERPOLATE || (findings & FOUND_HUGE)) atomic_or(&shared->findings, findings);
    if (reached == 0) continue;
    for (int x = GREATER(column - frame->x.taps + 1, 0); x <= LESSER(column, TILE_WIDTH - 1); ++x) {
      atomic_or(shared->rows_with_nan + x, reached);
    }
  }
}

FUNCTION int output_row(int i) { return (thread_index() + i * THREADS) / TILE_WIDTH; }
FUNCTION int output_column(int i) { return (thread_index() + i * THREADS) % TILE_WIDTH; }

FUNCTION void add_chunk(Real* block, SHARED const Real* samples, GLOBAL const Real* taps, int pitch, int height, int width) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Real tap = taps[y * pitch + x];
      UNROLL for (int i = 0; i < OUTPUTS; ++i) {
        const Real sample = samples[(output_row(i) + y) * SHARED_WIDTH + output_column(i) + x];
        if (INTERPOLATE && sample != sample) continue;
        block[i] = fma(sample, tap, block[i]);
        if (INTERPOLATE) block[OUTPUTS + i] += tap;
      }
    }
  }
}

// `chunks` is 0 for a tile that needs no sums: some compilers mishandle barriers under a condition.
FUNCTION void sum_chunks(Real* totals, int chunks, SHARED Workspace* shared, SOURCE source, Margins margins,
                         GLOBAL const Real* taps, const Frame* frame, Corner corner, Real fill) {
  const int across = CEIL_DIV(frame->x.taps, CHUNK_WIDTH);
  const int down = CEIL_DIV(frame->y.taps, CHUNK_HEIGHT);
  Real block[2 * OUTPUTS];
  UNROLL for (int i = 0; i < SUMS; ++i) totals[i] = block[i] = 0;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const int x = chunk % across * CHUNK_WIDTH;
    const int y = chunk / across % down * CHUNK_HEIGHT;
    const int z = chunk / across / down;
    const Window window = window_at(frame, margins, corner, z, y, x);
    for (int item = thread_index(); item < SHARED_HEIGHT * SHARED_WIDTH; item += THREADS) {
      const Place place = place_of(frame, margins, window, item / SHARED_WIDTH, item % SHARED_WIDTH);
      shared->samples[item] = load_sample(source, place, fill);
    }
    synchronize_group();
    add_chunk(block, shared->samples, taps + (z * frame->y.taps + y) * frame->x.taps + x, frame->x.taps,
              LESSER(frame->y.taps - y, CHUNK_HEIGHT), LESSER(frame->x.taps - x, CHUNK_WIDTH));
    UNROLL for (int i = 0; i < SUMS; ++i) carry_block(totals + i, block + i);
    synchronize_group();
  }
}

KERNEL faltung_repair(SOURCE source, GLOBAL Output* RESTRICT output, Margins margins, GLOBAL const Real* RESTRICT taps,
                      GLOBAL const uint* alarm, const Frame frame, const uint stamp, const uint tiles, const Real fill,
                      const Real tap_sum) {
  DECLARE_SHARED(Workspace, shared);
  const uint end = *alarm == stamp ? tiles : 0;
  for (uint tile = group_index(); tile < end; tile += group_count()) {
    const Corner corner = locate_tile(&frame, tile);
    for (int x = thread_index(); x < TILE_WIDTH; x += THREADS) shared->rows_with_nan[x] = 0;
    if (thread_index() == 0) shared->findings = 0;
    synchronize_group();
    for (int z = 0; z < frame.z.taps; ++z) {
      scan_plane(shared, source, margins, &frame, window_at(&frame, margins, corner, z, 0, 0), fill);
    }
    synchronize_group();

    const bool needs_sums = (shared->findings & FOUND_HUGE) || (INTERPOLATE && shared->findings == (FOUND_NAN | FOUND_NUMBER));
    const int chunks = frame.z.taps * CEIL_DIV(frame.y.taps, CHUNK_HEIGHT) * CEIL_DIV(frame.x.taps, CHUNK_WIDTH);
    Real sums[2 * OUTPUTS];
    sum_chunks(sums, needs_sums ? chunks : 0, shared, source, margins, taps, &frame, corner, fill);
    GLOBAL Output* const first = output + output_offset(&frame, corner);
    UNROLL for (int i = 0; i < OUTPUTS; ++i) {
      const int y = output_row(i);
      const int x = output_column(i);
      const bool exists = y < outputs_from(&frame.y, corner.y) && x < outputs_from(&frame.x, corner.x);
      const bool meets_nan = shared->rows_with_nan[x] >> y & 1;
      Real result = needs_sums ? sums[i] : (Real)NAN;
      if (INTERPOLATE && meets_nan) result = sums[OUTPUTS + i] != 0 ? result / sums[OUTPUTS + i] * tap_sum : (Real)NAN;
      if (exists && (needs_sums || meets_nan)) first[y * frame.y.output_stride + x * frame.x.output_stride] = to_output(result);
    }
    synchronize_group();
  }
}
