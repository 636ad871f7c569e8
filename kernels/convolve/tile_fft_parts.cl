// As convolve/tile_fft.cl, for a kernel that is deep or too large for a tile. The products of its parts are
// summed before the one inverse transform, so the pair can be judged only at the end.
// Takes: JUDGED.

#include "dialect/private_loops.cl"
#include "convolve/checks/judged_pair.cl"

KERNEL faltung_convolve_tile_fft_parts(SOURCE source, GLOBAL Output* RESTRICT output, OTHERS, Margins margins,
                                       Roots roots, GLOBAL Element* RESTRICT spectra, GLOBAL const Real* taps,
                                       GLOBAL const Criteria* RESTRICT all_criteria, GLOBAL Worklist* list,
                                       const Frame frame, const ProbeLattice lattice, const TileGrid grid,
                                       const Partition partition, const Run run, const Real fill) {
  DECLARE_SHARED(Real, shared);
  const Destination arrays = {output, first_other, second_other};
  admit_next_kernel();
  await_earlier_kernel();
  SHARED Court* const court = open_court(shared);
  const TilePair pair = locate_pair(&frame, group_index());
  const uint member = kernel_of(&frame, pair.first.item);
  keep_criteria(court, fetch_criteria(all_criteria + member));
  synchronize_group();
  read_probes(&court->tally.faintest_probe, 0, &court->tally.findings, source, &frame, &lattice, pair, 0,
              is_judged(run) ? probes_in_tile(&lattice) : 0);
  Element values[VALUES];
  Element sums[VALUES];
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) sums[i] = make_element(0, 0);
  uint peak = 0;
  float squares = 0;

  ROLLED_FOR (int part = 0; part < BARRIER_ROUNDS(partition.count); ++part) {
    const Corner tap = first_tap(&partition, part);
    synchronize_group();
    load_pair(values, shared, source, margins, &frame, pair, tap.z, tap.y, tap.x, fill, run);
    if (is_judged(run)) tally_peak(court, values);
    if (JUDGED) tally_faintest(court, values);
    synchronize_group();
    const uint earlier_peak = peak;
    peak = court->tally.peak;
    scale_values(sums, scaling_for(earlier_peak) - scaling_for(peak));
    scale_values(values, -scaling_for(peak));
    const float shrinking = share_of(earlier_peak, peak);
    squares = squares * shrinking * shrinking + relative_squares(values, peak);
    forward_fft(values, shared, roots);
    if (run.holds_taps) store_spectrum(values, spectra, group_index());
    MAY_LEAVE_IF(run.holds_taps);
    if (!run.holds_taps) multiply_by_spectrum(values, spectra, member * partition.count + part);
    UNROLLED_FOR (int i = 0; i < VALUES; ++i) sums[i] = add(sums[i], values[i]);
  }

  const float samples = (float)partition.count * (2 << TILE_BITS);
  add_squares(court, squares, samples);
  if (STAGES == 1) synchronize_group();
  inverse_fft(sums, shared, roots);
  if (run.holds_taps) return;
  // Each sample counts once for each part that meets it, which the L2 bound must not.
  const Verdict verdict =
      !JUDGED ? acquittal(court->criteria.exponent)
              : judge(&court->criteria, tally_in(court, samples), samples, partition.count, false);
  if (thread_index() == 0 && (verdict.request.reasons & IS_HARD)) atomic_max(&list->brightest, peak);
  const Products products = {source, taps, true};
  const bool is_spoiled = flush_doubtful(sums, court, verdict, products, &frame, pair, no_shift());
  store_pair(sums, arrays, &frame, pair, no_shift(), take_gain(sums, verdict.exponent));
  if (is_spoiled ? atomic_xchg(&court->has_reported, 1) == 0
                 : thread_index() == 0 && verdict.request.reasons != 0) {
    report(list, &grid, &frame, pair, 0, 0, 1, frame.y.step,
           is_spoiled ? as_hard(verdict.request) : verdict.request, 0, 1);
  }
}
