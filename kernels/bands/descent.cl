// Decides, from the brightest samples of a tile down, which to list and which to transform together.

// Levels from 1 up to, but without, this are left. Infinity never is.
FUNCTION uint level_above(int bin) { return min((uint)bin << BIN_SHIFT, INFINITE_LEVEL); }

// The exponent of the power of two that bounds a bin.
FUNCTION int exponent_above(int bin) { return (bin + 1) * BIN_EXPONENTS - EXPONENT_BIAS; }

FUNCTION void start_descent(SHARED Descent* descent, int ceiling) {
  descent->peak = descent->faintest_sample = descent->listed = 0;
  descent->ceiling = ceiling;
  descent->low = descent->high = -1;
  descent->trust = 0;
}

// Counts matter only down to the first bin that overflows the list, so a thread that meets one ignores all below it.
FUNCTION void count_samples(SHARED uint* counts, SHARED Descent* descent, SOURCE source, Margins margins,
                            const Frame* frame, Corner corner, uint batches, Real fill) {
  const uint limit = level_above(descent->ceiling) - 1;
  uint ignored = 0;  // Levels here are less one, which takes zero out of range.
  uint peak = 0;
  uint least = ~0U;
  PRIVATE_LOOP for (uint batch = 0; batch < batches; ++batch) {
    Real samples[BATCH];
    read_batch(samples, source, margins, frame, corner, batch, fill);
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const uint level = level_of(samples[i]) - 1;
      least = min(least, level);
      if (level >= ignored && level < limit) {
        const uint bin = (level + 1) >> BIN_SHIFT;
        peak = max(peak, level + 1);
        if (atomic_add(counts + bin, 1) >= MOST_LISTED) ignored = ((bin + 1) << BIN_SHIFT) - 1;
      }
    }
  }
  raise_to(&descent->peak, peak);
  raise_to(&descent->faintest_sample, least == ~0U ? 0 : ~(least + 1));
}

// Lists the brightest bins that fit, if that gets the descent anywhere. A band is as wide as its floor allows, and
// the last is the one that the probes can stand on.
FUNCTION void plan_round(SHARED Descent* descent, SHARED const uint* counts, uint probe, const Layout* layout,
                         const Criteria* criteria) {
  if (descent->peak == 0) {
    descent->ceiling = 0;
    descent->low = 0;
    descent->high = -1;
    return;
  }
  const int top = descent->peak >> BIN_SHIFT;
  const int bottom = ~descent->faintest_sample >> BIN_SHIFT;
  const int last = (int)(min(probe, INFINITE_LEVEL) >> BIN_SHIFT) + layout->band_bins - 1;
  int high = top;
  for (uint listed = descent->listed; high >= bottom && (counts[high] == 0 || (high > last && listed + counts[high] <= MOST_LISTED)); --high) {
    listed += counts[high];
  }
  if (high >= bottom && high > last && 2 * (top - high) < layout->band_bins) high = top;
  if (high == top) descent->ceiling = top + 1;
  descent->high = high;
  descent->low = high <= last || high - layout->band_bins < bottom ? 0 : high - layout->band_bins + 1;
  if (high < bottom) descent->low = descent->high = -1;

  if (descent->trust == 0 && high >= bottom) {
    const int faintest = (int)(min(max(probe, ~descent->faintest_sample), INFINITE_LEVEL) >> BIN_SHIFT);
    const int gap = min(max(high + 1 - faintest, 0) * BIN_EXPONENTS, 30);
    descent->trust = fmin(layout->trusted * (float)(1 << gap), criteria->most_trust);
  }
}

FUNCTION void list_samples(GLOBAL Listed* list, SHARED Descent* descent, SOURCE source, Margins margins,
                           const Frame* frame, Corner corner, uint batches, Real fill) {
  const uint first = max(level_above(descent->high + 1), 1U);
  const uint levels = level_above(descent->ceiling) - first;
  PRIVATE_LOOP for (uint batch = 0; batch < batches; ++batch) {
    Real samples[BATCH];
    read_batch(samples, source, margins, frame, corner, batch, fill);
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (level_of(samples[i]) - first >= levels) continue;
      // Only an image that changes under the run could overflow the list.
      GLOBAL Listed* const entry = list + min(atomic_add(&descent->listed, 1), MOST_LISTED - 1U);
      entry->value = samples[i];
      entry->key = own_key(batch, i);
    }
  }
}

// One round's reading of both tiles. Afterwards each has its band, which may be empty.
FUNCTION void survey(SHARED State* state, SHARED uint* counts, GLOBAL Listed* lists, SOURCE source, Margins margins,
                     const Frame* frame, const Layout* layout, const Criteria* criteria, Real fill) {
  for (int bin = thread_index(); bin < 2 * BINS; bin += THREADS) counts[bin] = 0;
  synchronize_group();
  PRIVATE_LOOP for (int which = 0; which < 2; ++which) {
    SHARED Descent* const descent = state->descents + which;
    count_samples(counts + which * BINS, descent, source, margins, frame, tile_corner(state, which),
                  descent->ceiling > 0 ? count_batches(frame, state) : 0, fill);
  }
  synchronize_group();
  if (thread_index() < 2) {
    plan_round(state->descents + thread_index(), counts + thread_index() * BINS, ~state->faintest_probes[thread_index()],
               layout, criteria);
  }
  synchronize_group();
  PRIVATE_LOOP for (int which = 0; which < 2; ++which) {
    SHARED Descent* const descent = state->descents + which;
    list_samples(lists + which * MOST_LISTED, descent, source, margins, frame, tile_corner(state, which),
                 descent->ceiling > descent->high + 1 ? count_batches(frame, state) : 0, fill);
  }
  synchronize_group();
}

FUNCTION void end_round(SHARED Descent* descent) {
  descent->ceiling = max(descent->low, 0);
  descent->peak = descent->faintest_sample = 0;
}
