// Fits a team's samples into the range of float16. As a rule one scale serves them all. Otherwise they go
// through the products in bands of magnitude, so that none loses its digits to a bright neighbour. NaN and
// infinities are in no band, since the zeros of a Toeplitz matrix would spread them beyond their windows.
// Takes: SAMPLES_ARE_HALVES.

#define INFINITE_BITS 0x7f800000U
// The least sample of a band keeps 15 bits.
#define BAND_RATIO 0x1p-24f
// The quads past a team's own 32 columns, and the threads of a part that share them out for one block.
#define HALO_QUADS (LINE_LENGTH / 4 - 1)
#define HALO_THREADS (HALO_QUADS <= 2 ? 2 : HALO_QUADS <= 4 ? 4 : 8)

// The bits of the largest magnitude below a ceiling, and of one just below the least that is not zero.
typedef struct {
  uint largest, least;
} Range;

FUNCTION void widen(Range* range, SHARED const float* samples, uint ceiling, bool takes_all) {
  float quad[4];
  unpack_quad(*(SHARED const RealQuad*)samples, quad);
  UNROLLED_FOR (int x = 0; x < 4; ++x) {
    const uint bits = as_uint(quad[x]);
    if (takes_all || fabs(quad[x]) < as_float(ceiling))
      range->largest = raised_magnitude(range->largest, bits);
    range->least = min(range->least, 2 * bits - 1);
  }
}

// Of all the samples that a team multiplies.
FUNCTION Range survey(SHARED const float* samples, uint ceiling, bool takes_all) {
  Range range = {0, ~0U};
  SHARED const float* const first = samples - thread_index() % TEAM / 4 * 4;
  PRIVATE_FOR (int i = 0; i < TEAM / SHARERS; ++i) {
    const int lane = thread_index() % SHARERS + i;
    const int quad = lane / 4;
    UNROLLED_FOR (int block = 0; block < SAMPLE_BLOCKS; ++block)
      widen(&range, line_of(first, block, lane % 4) + 4 * quad, ceiling, takes_all);
    const int column = 32 + 4 * min(quad % HALO_THREADS, HALO_QUADS - 1);
    UNROLLED_FOR (int block = 0; block < SAMPLE_BLOCKS; block += 8 / HALO_THREADS) {
      const int own_block = min(block + quad / HALO_THREADS, SAMPLE_BLOCKS - 1);
      widen(&range, line_of(first, own_block, lane % 4) + column, ceiling, takes_all);
    }
  }
  range.largest = max_over_team(range.largest);
  range.least = min_over_team(range.least) / 2;
  return range;
}

// The factor may be subnormal. Where even that is too large, the samples are scaled less.
FUNCTION void set_band(Band* band, uint largest, const Toeplitz* toeplitz) {
  const int exponent = max(exponent_for(largest), -149 - toeplitz->exponent);
  const int total = min(exponent + toeplitz->exponent, 127);
  band->top = as_float(largest);
  band->floor = band->top * BAND_RATIO;
  band->scale = power_of_two(-exponent);
  band->factor = total < -126 ? as_float(1U << (total + 149)) : power_of_two(total);
}

FUNCTION void add_slab(float* sums, SHARED const float* samples, const Toeplitz* toeplitz) {
  Band band;
  if (SAMPLES_ARE_HALVES) {
    band.scale = 1;
    band.factor = power_of_two(toeplitz->exponent);
    add_band(sums, samples, toeplitz, &band, true);
    return;
  }
  const Range range = survey(samples, 0, true);
  set_band(&band, range.largest, toeplitz);
  if (!any_in_step(range.largest >= INFINITE_BITS || range.least < as_uint(band.floor))) {
    add_band(sums, samples, toeplitz, &band, true);
    return;
  }
  uint ceiling = INFINITE_BITS;
  PRIVATE_WHILE (any_in_step(ceiling > range.least + 1)) {
    set_band(&band, survey(samples, ceiling, false).largest, toeplitz);
    add_band(sums, samples, toeplitz, &band, false);
    ceiling = as_uint(band.floor);
  }
  if (range.largest >= INFINITE_BITS) add_non_finite(sums, samples, toeplitz->taps);
}
