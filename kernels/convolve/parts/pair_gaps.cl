// The NaN samples of a pair of tiles that one group transforms whole. Each thread keeps a bit for each of its
// values, in shared memory just before the court.
// Takes: TWISTED, X_BITS.

typedef PAIR_OF(uint) GapBits;

FUNCTION SHARED GapBits* gap_bits(SHARED Court* court) { return (SHARED GapBits*)court - THREADS; }

// Turns the bits of the samples into those of the outputs whose windows hold them. A thread's values lie
// `lanes` apart, so the bits of the places any distance further on are another thread's, shifted. The bits of
// a second half go on from those of the first.
FUNCTION void spread_gaps(SHARED GapBits* bits, const Frame* frame, bool is_wanted) {
  const uint lanes = 1U << lowest_held_bit(0);
  const uint lane = thread_index() % lanes;
  const int x_steps = dilation_steps(frame->x.taps);
  const int steps = is_wanted ? x_steps + dilation_steps(frame->y.taps) : 0;
  ROLLED_FOR (int step = 0; step < BARRIER_ROUNDS(steps); ++step) {
    const int taps = step >= steps ? 1 : step < x_steps ? frame->x.taps : frame->y.taps;
    GapBits own = bits[thread_index()];
    UNROLLED_FOR (int i = 1; i < DILATION_RADIX; ++i) {
      const uint place = lane + (dilation_distance(taps, step < x_steps ? step : step - x_steps, i)
                                 << (step < x_steps ? 0 : X_BITS));
      const GapBits other = bits[thread_index() - lane + place % lanes];
      const ulong halves = ((ulong)other.y << VALUES | other.x) >> place / lanes;
      own.x |= TWISTED ? (uint)halves : other.x >> place / lanes;
      own.y |= TWISTED ? (uint)(halves >> VALUES) : other.y >> place / lanes;
    }
    synchronize_group();
    bits[thread_index()] = own;
    synchronize_group();
  }
}

// Where a bit is set, the value becomes `marked`.
FUNCTION void mark_values(Element* values, GapBits bits, Real marked) {
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    values[i] = make_element(bits.x >> i & 1 ? marked : values[i].x, bits.y >> i & 1 ? marked : values[i].y);
  }
}

FUNCTION Real factor_for(Real missing, Real floor, Real tap_sum, Real* least_weight) {
  *least_weight = fmin(*least_weight, fabs(tap_sum - missing));
  return fabs(missing) <= floor ? (Real)1 : quick_divide(tap_sum, tap_sum - missing);
}

// Turns the sums of the taps that meet NaN into the factors for the stored sums. Returns whether all are
// safe.
FUNCTION bool turn_into_factors(Element* missing, SHARED const Criteria* criteria, float trust) {
  const Real tap_sum = criteria->tap_sum;
  const Real floor = (criteria->per_peak + criteria->per_rms) * criteria->norm;
  Real least = fabs(tap_sum);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    missing[i].x = factor_for(missing[i].x, floor, tap_sum, &least);
    missing[i].y = factor_for(missing[i].y, floor, tap_sum, &least);
  }
  return least >= least_safe_weight(criteria, trust);
}
