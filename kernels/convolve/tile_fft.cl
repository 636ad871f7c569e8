// Overlap-save in one launch: each group loads a pair of tiles, judges it, transforms it, multiplies by the
// kernel's spectrum, transforms back and stores the valid part.
// Takes: CHANNELS, COMPLEX, INTERPOLATE, JUDGED, MAY_BE_NON_FINITE, TWISTED.

#include "dialect/private_loops.cl"
#include "convolve/checks/judged_pair.cl"
#include "convolve/parts/halves.cl"
#include "convolve/parts/dilation.cl"
#include "convolve/parts/pair_gaps.cl"

// Interleaved channels share their sectors of memory, so neighbouring groups take the same place in each.
FUNCTION uint own_pair(const Frame* frame) {
  const uint tiles = frame->x.tiles * frame->y.tiles * frame->z.tiles;
  const uint pairs = COMPLEX || TWISTED ? tiles : (tiles + 1) / 2;
  if (CHANNELS == 1 || group_count() / pairs % CHANNELS != 0) return group_index();
  const uint place = group_index() / CHANNELS;
  return (place / pairs * CHANNELS + group_index() % CHANNELS) * pairs + place % pairs;
}

// Most pairs pass on their peak and their probes alone, and are spared the rest of the tally.
typedef struct {
  bool is_calm;  // The probes stand on the loosest floor, and every sample is finite and far from the range's
                 // ends.
  Real floor;    // That floor in the units of the sums, or negative if the probes leave no zero or sign in
                 // doubt.
} Glance;

FUNCTION Glance glance_at(SHARED const Court* court, SHARED const Criteria* criteria) {
  const uint findings = court->tally.findings;
  const Real floor = magnitude_at(court->tally.peak) * (criteria->per_peak + criteria->per_rms);
  const Real probe = magnitude_at(~court->tally.faintest_probe);
  Glance glance;
  glance.is_calm = (findings & REASONS) == 0 && is_within(court->tally.peak, EXTREME_EXPONENT) &&
                   2 * probe >= floor * criteria->trusted_per_floor;
  glance.floor = probe * weight_under_probes(criteria, findings) >= floor ? -1 : floor * criteria->norm;
  return glance;
}

// For two real tiles convolve/bands.cl has the very same, so a pair goes on its list by its number.
// Its pairs otherwise take in sums of neighbours that were divided here already, and must be made anew.
FUNCTION void hand_over(GLOBAL Worklist* list, const TileGrid* grid, const Frame* frame, Request request) {
  if (COMPLEX || TWISTED) {
    report(list, grid, frame, locate_pair(frame, own_pair(frame)), 0, 0, 1, frame->y.step,
           INTERPOLATE ? as_hard(request) : request, 0, 1);
  } else {
    enlist(list, own_pair(frame), request);
  }
}

// Leaves the verdict of a pair that is not calm in the court. A pair whose only reason is NaN is finished
// here.
FUNCTION uint try_pair(SHARED Court* court, Element* values, SHARED const Criteria* criteria,
                       GLOBAL Worklist* list, const TileGrid* grid, const Frame* frame) {
  const Glance glance = glance_at(court, criteria);
  const uint peak = court->tally.peak;
  if (!glance.is_calm) {
    tally_faintest(court, values);
    scale_values(values, -scaling_for(peak));
  }
  if (!glance.is_calm || glance.floor >= 0)
    add_squares(court, relative_squares(values, peak), 2 << TILE_BITS);
  uint reasons = 0;
  MAY_SKIP_UNLESS (!glance.is_calm) {
    synchronize_group();
    const Verdict verdict = judge(criteria, tally_in(court, 2 << TILE_BITS), 2 << TILE_BITS, 1, true);
    reasons = verdict.request.reasons;
    if (thread_index() == 0) {
      court->verdict = verdict;
      if (reasons & IS_HARD) atomic_max(&list->brightest, peak);
      if (reasons & ~HOLDS_NAN) hand_over(list, grid, frame, verdict.request);
    }
  }
  return reasons;
}

// Readies the sums for the store, and returns its gain. Says `is_spoiled` if the pair must be done again.
FUNCTION Real settle_sums(Element* sums, SHARED Court* court, SHARED const Criteria* criteria,
                          Products products, const Frame* frame, TilePair pair, bool* is_spoiled) {
  const Glance glance = glance_at(court, criteria);
  if (!JUDGED) return take_gain(sums, criteria->exponent);
  if (glance.is_calm && (glance.floor < 0 || least_magnitude(sums) > glance.floor))
    return take_gain(sums, criteria->exponent);
  Verdict verdict = court->verdict;
  if (glance.is_calm) {
    Tally tally = tally_in(court, 2 << TILE_BITS);
    tally.faintest_sample = ~0U;  // It was not looked for.
    verdict = judge(criteria, tally, 2 << TILE_BITS, 1, true);
  }
  *is_spoiled = flush_doubtful(sums, court, verdict, products, frame, pair, shift_of_halves());
  if (MAY_BE_NON_FINITE && !INTERPOLATE && verdict.request.reasons == HOLDS_NAN) {
    mark_values(sums, gap_bits(court)[thread_index()], NAN);
  }
  return take_gain(sums, verdict.exponent);
}

// Moves the sums aside, and makes way for a pass that sums the taps which meet NaN.
FUNCTION void start_weights(Element* values, Element* sums, SHARED Court* court) {
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    sums[i] = values[i];
    values[i] = make_element(0, 0);
  }
  mark_values(values, gap_bits(court)[thread_index()], 1);
}

// Turns that pass's results into the rescaled sums. Returns whether that was safe for all.
FUNCTION bool divide_by_weights(Element* values, const Element* sums, SHARED const Court* court,
                                SHARED const Criteria* criteria) {
  const bool is_safe = turn_into_factors(values, criteria, trust_of(court->verdict.request));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i)
    values[i] = make_element(values[i].x * sums[i].x, values[i].y * sums[i].y);
  return is_safe;
}

// A zero that the compiler cannot see through. Added to an index, it keeps what the passes read, and the sums
// that wait, out of the registers.
FUNCTION uint hidden_zero(SHARED volatile const Court* court, bool hides) { return hides ? court->zero : 0; }

FUNCTION TilePair pair_again(TilePair pair, const Frame* frame, SHARED const Court* court) {
  if (INTERPOLATE || TWISTED) pair = locate_pair(frame, own_pair(frame) + hidden_zero(court, true));
  return halves_to_store(pair);
}

CAPPED_KERNEL faltung_convolve_tile_fft(SOURCE source, GLOBAL Output* output, OTHERS, Margins margins,
                                        Roots roots, GLOBAL Element* RESTRICT spectra,
                                        GLOBAL const Real* taps, GLOBAL const Criteria* RESTRICT all_criteria,
                                        GLOBAL Worklist* list, const Frame frame, const ProbeLattice lattice,
                                        const TileGrid grid, const Run run, const Real fill) {
  DECLARE_SHARED(Real, shared);
  const Destination arrays = {output, first_other, second_other};
  admit_next_kernel();
  await_earlier_kernel();
  SHARED Court* const court = open_court(shared);
  SHARED const Criteria* const criteria = &court->criteria;
  const TilePair pair = locate_pair(&frame, own_pair(&frame));
  const uint member = kernel_of(&frame, pair.first.item);
  const uint fetched = fetch_criteria(all_criteria + member);
  Element values[VALUES];
  // The probes' loads overlap with the others where there are registers for both.
  if (VALUES > 16)
    load_pair(values, shared, source, margins, &frame, halves_to_load(pair), 0, 0, 0, fill, run);
  synchronize_group();
  read_probes(&court->tally.faintest_probe, 0, &court->tally.findings, source, &frame, &lattice, pair, 0,
              is_judged(run) ? probes_in_tile(&lattice) : 0);
  keep_criteria(court, fetched);
  if (VALUES <= 16)
    load_pair(values, shared, source, margins, &frame, halves_to_load(pair), 0, 0, 0, fill, run);
  if (is_judged(run)) {  // Taps are scaled already, and an empty tally changes nothing.
    GapBits gaps = tally_peak(court, values);
    if (COMPLEX) gaps.x = gaps.y = gaps.x | gaps.y;
    if (MAY_BE_NON_FINITE) gap_bits(court)[thread_index()] = gaps;
  }
  synchronize_group();
  const uint reasons = !JUDGED ? 0 : try_pair(court, values, criteria, list, &grid, &frame);
  MAY_LEAVE_IF(reasons & IS_HARD);
  if (MAY_BE_NON_FINITE && !INTERPOLATE) spread_gaps(gap_bits(court), &frame, reasons == HOLDS_NAN);

  // The weights take a second pass through the same instructions. With a copy of them, an H100 takes 1.7
  // times as long.
  const int passes = INTERPOLATE && reasons == HOLDS_NAN ? 2 : 1;
  Element sums[VALUES];
  Real gain = 1;
  bool is_spoiled = false;
  ROLLED_FOR (int pass = 0; pass < BARRIER_ROUNDS(passes); ++pass) {
    const uint zero = hidden_zero(court, INTERPOLATE);
    forward_fft(values, shared, roots + zero);
    if (run.holds_taps) store_spectrum(values, spectra, own_pair(&frame));
    MAY_LEAVE_IF(run.holds_taps);
    if (!run.holds_taps) multiply_by_spectrum(values, spectra, member + zero);
    if (STAGES == 1) synchronize_group();
    inverse_fft(values, shared, roots + zero);
    untwist_halves(values, roots + zero);
    if (pass == 0) {
      // Under the small kernels of small tiles a flush costs little accuracy, and witnesses would spill
      // registers.
      const Products products = {source, taps, TILE_BITS >= 12};
      gain = settle_sums(values, court, criteria, products, &frame, pair_again(pair, &frame, court),
                         &is_spoiled);
      if (passes > 1) start_weights(values, sums + zero, court);
    } else {
      is_spoiled |= !divide_by_weights(values, sums, court, criteria);
    }
  }
  if (!run.holds_taps)
    store_pair(values, arrays, &frame, pair_again(pair, &frame, court), shift_of_halves(), gain);
  if (is_spoiled && atomic_xchg(&court->has_reported, 1) == 0)
    hand_over(list, &grid, &frame, as_hard(court->verdict.request));
}
