// Multiplies a team's blocks of samples by the taps, and adds the products to its open blocks.
// Takes: BLOCKS, MATRICES, PHASE, SAMPLES_ARE_HALVES.

// The samples whose magnitudes lie from `floor` to `top`, and the factors for them and for their products.
typedef struct {
  float floor, top, scale, factor;
} Band;

// The lower rows of the left matrix stand two columns after the upper ones.
typedef struct {
  RowSlice upper[EVEN_SLICES], lower[EVEN_SLICES];
} Rows;

// An odd slice of high parts shares its product with the same slice of low parts.
FUNCTION void take_samples(Rows* high, Rows* low, SHARED const float* samples, int block, const Band* band,
                           bool takes_all) {
  UNROLLED_FOR (int part = 0; part < OWN_PARTS; ++part) {
    float line[LINE_LENGTH];
    read_line(line, line_of(samples, block, supplied_part(part)));
    UNROLLED_FOR (int x = 0; x < LINE_LENGTH; ++x)
      if (!takes_all && !(fabs(line[x]) >= band->floor && fabs(line[x]) <= band->top)) line[x] = 0;
    uint highs[SLICES + 1], lows[SLICES + 1];
    UNROLLED_FOR (int i = 0; i <= SLICES; ++i) {
      split_pair(highs + i, lows + i, line[PHASE + 2 * i], line[PHASE + 2 * i + 1], band->scale);
      if (SAMPLES_ARE_HALVES) lows[i] = 0;
    }
    UNROLLED_FOR (int i = 0; i < SLICES; ++i) {
      high->upper[i].words[part] = highs[i];
      low->upper[i].words[part] = lows[i];
      high->lower[i].words[part] = i + 1 < SLICES ? distinct_copy(highs[i + 1]) : highs[i + 1];
      low->lower[i].words[part] = i + 1 < SLICES ? distinct_copy(lows[i + 1]) : lows[i + 1];
    }
  }
  if (SLICES < EVEN_SLICES) {
    high->upper[EVEN_SLICES - 1] = low->upper[SLICES - 1];
    high->lower[EVEN_SLICES - 1] = low->lower[SLICES - 1];
  }
  UNROLLED_FOR (int i = 0; i < EVEN_SLICES; ++i) {
    settle(high->upper + i, high->lower + i);
    if (!SAMPLES_ARE_HALVES && i < SLICES / 2 * 2) settle(low->upper + i, low->lower + i);
  }
}

// Multiplies so many `slices` of each of the blocks that one output gathers.
FUNCTION void multiply(float* products, bool adds, const Rows* rows, int slices, const Toeplitz* toeplitz,
                       int first_slice) {
  UNROLLED_FOR (int i = 0; i < GATHERED * EVEN_SLICES; i += 2) {
    const Rows* const left = rows + i / EVEN_SLICES;
    const int slice = i % EVEN_SLICES;
    if (slice + 1 >= slices) continue;
    multiply_two_slices(products, adds || i > 0, left->upper + slice, left->lower + slice, toeplitz->words,
                        first_slice + i);
  }
}

// Tensor cores cut their sums off, which would bias a long one. So each sum there starts with its small terms
// and covers one block of the march, and ordinary arithmetic adds them up.
FUNCTION void add_band(float* sums, SHARED const float* samples, const Toeplitz* toeplitz, const Band* band,
                       bool takes_all) {
  Rows high[SAMPLE_BLOCKS], low[SAMPLE_BLOCKS];
  UNROLLED_FOR (int block = 0; block < GATHERED; ++block)
    take_samples(high + block, low + block, samples, block, band, takes_all);
  UNROLLED_FOR (int block = 0; block < BLOCKS; ++block) {
    float products[4 * MATRICES];
    open_products(products);
    multiply(products, false, high + block, EVEN_SLICES, toeplitz, GATHERED * EVEN_SLICES);
    if (!SAMPLES_ARE_HALVES) multiply(products, true, low + block, SLICES, toeplitz, 0);
    multiply(products, true, high + block, EVEN_SLICES, toeplitz, 0);
    close_products();
    const int next = block + GATHERED;
    if (next < SAMPLE_BLOCKS) take_samples(high + next, low + next, samples, next, band, takes_all);
    await_products(products);
    UNROLLED_FOR (int i = 0; i < 4 * MATRICES; ++i) {
      float* const sum = sums + 4 * (block + (MATRICES - 1 - i / 4) * (IS_VOLUME ? BLOCKS : 1)) + i % 4;
      *sum = fma(products[i], band->factor, *sum);
    }
  }
}
