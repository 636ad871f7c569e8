// The NaN samples of a pair of tiles that one group transforms whole. Each thread keeps a bit for each of its values,
// in shared memory just before the court.

typedef PAIR_OF(uint) GapBits;

FUNCTION SHARED GapBits* gap_bits(SHARED Court* court) { return (SHARED GapBits*)court - THREADS; }

// Turns the bits of the samples into those of the outputs whose windows hold them. A thread's values lie `lanes`
// apart, so the bits of the places any distance further on are another thread's, shifted.
FUNCTION void spread_gaps(SHARED GapBits* bits, const Frame* frame, bool is_wanted) {
  const uint lanes = 1U << lowest_held_bit(0);
  const uint lane = thread_index() % lanes;
  const int x_steps = dilation_steps(frame->x.taps);
  const int steps = is_wanted ? x_steps + dilation_steps(frame->y.taps) : 0;
  KEEP_ROLLED for (int step = 0; step < BARRIER_ROUNDS(steps); ++step) {
    const int taps = step >= steps ? 1 : step < x_steps ? frame->x.taps : frame->y.taps;
    GapBits own = bits[thread_index()];
    UNROLL for (int i = 1; i < DILATION_RADIX; ++i) {
      const uint place =
          lane + (dilation_distance(taps, step < x_steps ? step : step - x_steps, i) << (step < x_steps ? 0 : X_BITS));
      const GapBits other = bits[thread_index() - lane + place % lanes];
      own.x |= other.x >> place / lanes;
      own.y |= other.y >> place / lanes;
    }
    synchronize_group();
    bits[thread_index()] = own;
    synchronize_group();
  }
}

// Where a bit is set, the value becomes `marked`.
FUNCTION void mark_values(Element* values, GapBits bits, Real marked) {
  UNROLL for (int i = 0; i < VALUES; ++i) {
    values[i] = make_element(bits.x >> i & 1 ? marked : values[i].x, bits.y >> i & 1 ? marked : values[i].y);
  }
}

// Turns the sums of the taps that meet NaN into the factors for the stored sums. Returns whether all are safe.
FUNCTION bool turn_into_factors(Element* missing, const Criteria* criteria, float trust, Real tap_sum) {
  const Real floor = (criteria->per_peak + criteria->per_rms) * criteria->norm;
  UNROLL for (int i = 0; i < VALUES; ++i) {
    missing[i] = make_element(rescaling(criteria, flushed(missing[i].x, floor), trust, tap_sum),
                              rescaling(criteria, flushed(missing[i].y, floor), trust, tap_sum));
  }
  return least_magnitude(missing) > 0;
}

// Multiplies what `store_part` stored by the factors, STORED_AT_ONCE loads at a time. `zero` keeps the compiler from
// saving that function's addresses.
#define STORED_AT_ONCE (VALUES / 2)

FUNCTION void rescale_stored(const Element* factors, bool second, GLOBAL Output* output, const Frame* frame,
                             Corner corner, uint zero) {
  const int row = row_of(thread_position(0)) + zero;
  const int column = column_of(thread_position(0)) + zero;
  const int rows = outputs_from(&frame->y, corner.y) - row;
  const int columns = outputs_from(&frame->x, corner.x) - column;
  if (columns <= 0) return;
  const Index y_stride = frame->y.output_stride + zero;
  const Index x_stride = frame->x.output_stride + zero;
  GLOBAL Output* line = output + output_offset(frame, corner) + row * y_stride + column * x_stride;
  GLOBAL Output* next = line;
  UNROLL for (int start = 0; start < VALUES; start += STORED_AT_ONCE) {
    GLOBAL Output* places[STORED_AT_ONCE];
    Real sums[STORED_AT_ONCE];
    UNROLL for (int i = start; i < start + STORED_AT_ONCE; ++i) {
      if (i > 0 && i % LATTICE_COLUMNS == 0) next = line += LATTICE_Y_STEP * y_stride;
      const uint position = value_position(0, i);
      const bool exists = row_of(position) < rows && column_of(position) < columns;
      places[i - start] = next;
      sums[i - start] = exists ? (Real)*next : (Real)0;
      next += LATTICE_X_STEP * x_stride;
    }
    UNROLL for (int i = start; i < start + STORED_AT_ONCE; ++i) {
      const uint position = value_position(0, i);
      const Output result = to_output(sums[i - start] * (second ? factors[i].y : factors[i].x));
      if (row_of(position) < rows && column_of(position) < columns) *places[i - start] = result;
    }
  }
}
