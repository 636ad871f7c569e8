// Decides, from the brightest samples of a tile down, which to list and which to transform together.
//
// A sweep over the tile tries to list all that is left above a cut. The first cut leaves only what the probes
// can stand on, which settles stars and sparse data at once. Each later one is a band below the peak. What
// overflows the list is transformed as a band.
// Takes: INTERPOLATE, MOST_LISTED.

// Levels from this one up lie above the bin. Zero lies above none, and infinity above all.
FUNCTION uint level_above(int bin) { return min((uint)(bin + 1) << BIN_SHIFT, INFINITE_LEVEL); }

// The exponent of the power of two that bounds a bin.
FUNCTION int exponent_above(int bin) { return (bin + 1) * BIN_EXPONENTS - EXPONENT_BIAS; }

// The highest bin on whose floor the probes stand.
FUNCTION int last_bin(SHARED const Descent* descent, SHARED const Criteria* criteria) {
  return min((int)(min(~descent->faintest_probe, INFINITE_LEVEL) >> BIN_SHIFT) + criteria->band_bins - 1,
             BINS - 1);
}

FUNCTION void start_descent(SHARED Descent* descent, bool descends) {
  descent->faintest_probe = descent->peak = descent->peak_below = descent->listed = descent->kept =
      descent->bright = 0;
  descent->top = descends ? BINS : -1;
  descent->waiting.high = -1;
  descent->trust = descent->other_squares = 0;
  descent->first_squares = descent->removed = 0;
}

FUNCTION int cut_of(SHARED const Descent* descent, SHARED const Criteria* criteria) {
  return descent->top == BINS ? last_bin(descent, criteria)
                              : max(descent->top - criteria->band_bins, last_bin(descent, criteria));
}

// A tile needs a sweep until it has a band for the next transform, or nothing is left.
FUNCTION bool needs_sweep(SHARED const Descent* descent) {
  return descent->top >= 0 && descent->waiting.high < 0;
}

// It also looks for NaN, which a method that has other tiles may have dealt with and not reported.
FUNCTION void sweep(GLOBAL Listed* list, SHARED Descent* descent, SHARED uint* findings, SOURCE source,
                    Margins margins, const Frame* frame, SHARED const Criteria* criteria, Corner corner,
                    uint batches, Real fill, Run run) {
  const uint limit = level_above(min(descent->top, BINS - 1));
  const uint cut = level_above(cut_of(descent, criteria));
  uint peak = 0;
  uint peak_below = 0;
  bool has_room = true;
  bool met_nan = false;
  PRIVATE_FOR (uint batch = 0; batch < batches; ++batch) {
    Real samples[BATCH];
    read_batch(samples, source, margins, frame, corner, batch, fill, run.pads_with_zeros);
    uint batch_peak = 0;
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) batch_peak = raised_level(batch_peak, samples[i]);
    if (batch_peak < cut) {
      peak_below = max(peak_below, batch_peak);
      continue;
    }
    UNROLLED_FOR (int i = 0; i < BATCH; ++i) {
      const uint level = level_of(samples[i]);
      met_nan |= samples[i] != samples[i];
      if (level < cut) peak_below = max(peak_below, level);
      if (level < cut || level >= limit) continue;
      peak = max(peak, level);
      if (!has_room) continue;
      const uint place = atomic_add(&descent->listed, 1);
      has_room = place < MOST_LISTED;
      if (!has_room) continue;
      list[place].value = samples[i];
      list[place].key = own_key(batch, i);
    }
  }
  if (met_nan) atomic_or(findings, HOLDS_NAN);
  raise_to(&descent->peak, peak);
  raise_to(&descent->peak_below, peak_below);
}

// The last band takes all that is left, and relies on each window holding a sample as bright as the probes.
FUNCTION void take_last_band(SHARED Descent* descent, SHARED const Criteria* criteria) {
  descent->waiting.low = 0;
  descent->waiting.high = descent->top;
  descent->top = -1;
  if (!INTERPOLATE) return;
  const Real trusted = times_two_to(criteria->trusted, exponent_above(descent->waiting.high));
  descent->bright = min(~descent->faintest_probe, level_of(trusted * (1 / LEAST_TRUST)));
  descent->trust =
      fmax(descent->trust, descent->bright == 0 ? 0 : share_of(level_of(trusted), descent->bright));
}

FUNCTION void weigh_sweep(SHARED Descent* descent, SHARED const Criteria* criteria) {
  const int cut = cut_of(descent, criteria);
  const int brightest = descent->peak >> BIN_SHIFT;
  descent->top = descent->peak_below == 0 ? -1 : (int)(descent->peak_below >> BIN_SHIFT);
  descent->peak = descent->peak_below = 0;
  if (descent->listed <= MOST_LISTED) {
    descent->kept = descent->listed;
  } else if (brightest - cut > criteria->band_bins) {
    descent->top = brightest;
  } else {
    descent->waiting.low = cut + 1;
    descent->waiting.high = brightest;
    descent->trust = criteria->most_trust;
  }
  descent->listed = descent->kept;
}

// The L2 bound is that of the whole result. So a tile may count on its listed samples, each of which is over
// its first band, and on its share of the image's brightest one.
FUNCTION float other_squares(SHARED const Descent* descent, uint brightest, const Layout* layout) {
  const int exponent = ((int)(brightest >> BIN_SHIFT) - descent->waiting.high - 1) * BIN_EXPONENTS;
  const float ratio = exponent < 0 ? 0 : 1 << min(exponent, 30);
  return (descent->kept + ratio * ratio / (2.0f * layout->pairs)) / layout->square_unit;
}

// The two tiles' bands share a transform, so one waits while the other tile needs a sweep.
FUNCTION void choose_layer(SHARED State* state, const Layout* layout, SHARED const Criteria* criteria) {
  SHARED Descent* const descents = state->descents;
  UNROLLED_FOR (int which = 0; which < 2; ++which) {
    SHARED Descent* const descent = descents + which;
    if (needs_sweep(descent) && descent->top > last_bin(descent, criteria)) weigh_sweep(descent, criteria);
    if (needs_sweep(descent) && descent->top <= last_bin(descent, criteria))
      take_last_band(descent, criteria);
  }
  if (state->findings & ~state->claimed.request.reasons & HOLDS_NAN) {
    state->claimed.request.reasons |= HOLDS_NAN;
    if (INTERPOLATE) state->last_layer = MISSING_LAYER;
  }
  state->layer = NO_LAYER;
  if (!needs_sweep(descents) && !needs_sweep(descents + 1)) {
    const bool has_bands = max(descents[0].waiting.high, descents[1].waiting.high) >= 0;
    state->layer = has_bands ? BANDS_LAYER : state->last_layer;
    state->adds = has_bands && state->has_sums;
    state->has_sums |= has_bands;
    if (!has_bands) state->last_layer = NO_LAYER;
    UNROLLED_FOR (int which = 0; which < 2; ++which) {
      if (has_bands && !state->adds)
        descents[which].other_squares = other_squares(descents + which, state->brightest, layout);
      descents[which].current = descents[which].waiting;
      descents[which].waiting.high = -1;
      descents[which].squares = 0;
    }
  }
  state->has_more = max(descents[0].top, descents[1].top) >= 0 || state->last_layer != NO_LAYER;
}

// Sweeps the tiles that need it, and settles what to transform next.
FUNCTION void descend(SHARED State* state, GLOBAL Listed* lists, SOURCE source, Margins margins,
                      const Frame* frame, const Layout* layout, SHARED const Criteria* criteria, Real fill,
                      Run run) {
  synchronize_group_globally();
  PRIVATE_FOR (int which = 0; which < 2; ++which) {
    SHARED Descent* const descent = state->descents + which;
    const bool sweeps = needs_sweep(descent) && descent->top > last_bin(descent, criteria);
    sweep(lists + which * MOST_LISTED, descent, &state->findings, source, margins, frame, criteria,
          tile_corner(state, which), sweeps ? count_batches(frame, state) : 0, fill, run);
  }
  synchronize_group_globally();
  if (thread_index() == 0) choose_layer(state, layout, criteria);
  synchronize_group();
}
