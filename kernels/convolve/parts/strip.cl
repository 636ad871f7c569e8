// Takes: PITCH, SEGMENTS, X_BITS.

// Names are pasted together, since convolve/bands.cl renames `transform_strip` for each of its passes.
#define StripPlaces JOIN(transform_strip, _places)

// Where a strip starts. See convolve/parts/wave.cl for the rows that it borrows, and
// convolve/parts/plane_layout.cl for its bands.
typedef struct {
  GLOBAL const Element *own, *borrowed;
  GLOBAL Element* results;
  int own_rows, band_bits;
  bool borrows;
} StripPlaces;

#define IN_STRIP(position)                                                     \
  ((Index)(row_of(position) >> places.band_bits << places.band_bits) * PITCH + \
   ((position) & ((1U << (places.band_bits + X_BITS)) - 1)))

// A pass along y or z over a strip of 2^X_BITS neighbouring lines in scratch memory, whose rows are PITCH
// apart. One that goes both forward and back has the product in between. Only the `filled` rows are
// read, since the rest are known to be zero, and only the first `kept` are written back.
FUNCTION void JOIN(transform_strip, _at)(StripPlaces places, SHARED Part* shared, Roots roots,
                                         GLOBAL Element* spectrum, uint strip, Span filled, int kept,
                                         bool forward, bool inverse, bool holds_taps) {
  const int entry = forward ? 0 : STAGES - 1;
  const int exit = inverse ? 0 : STAGES - 1;
  Element values[VALUES];

  const int entry_row = row_of(thread_position(entry));
  GLOBAL const Element* const own = places.own + IN_STRIP(thread_position(entry));
  GLOBAL const Element* const borrowed = places.borrowed + IN_STRIP(thread_position(entry));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const uint position = value_position(entry, i);
    values[i] = make_element(0, 0);
    if (!forward ||
        (uint)(row_of(position) + (entry_row - filled.first)) < (uint)(filled.end - filled.first)) {
      // At least half of the rows are the block's own.
      const bool may_borrow = places.borrows && (SEGMENTS > 1 || i >= VALUES / 2);
      values[i] = (may_borrow && row_of(position) >= places.own_rows - entry_row ? borrowed
                                                                                 : own)[IN_STRIP(position)];
    }
  }

  if (places.borrows) synchronize_group_globally();  // The results land on rows that others read.
  if (forward) forward_lines(values, shared, roots);
  if (forward && inverse) {
    if (holds_taps) store_spectrum(values, spectrum, strip);
    MAY_LEAVE_IF(holds_taps);  // Where the two ways join again, the compiler spills registers.
    if (!holds_taps) multiply_by_spectrum(values, spectrum, strip);
  }
  if (inverse) inverse_lines(values, shared, roots);
  if (entry != exit) synchronize_group_globally();  // Threads overwrite what others read.

  const int exit_row = row_of(thread_position(exit));
  GLOBAL Element* const destination = places.results + IN_STRIP(thread_position(exit));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const uint position = value_position(exit, i);
    if (!inverse || row_of(position) < kept - exit_row) {
      destination[IN_STRIP(position)] = values[i];
    }
  }
}

FUNCTION void transform_strip(GLOBAL Element* first, SHARED Part* shared, Roots roots,
                              GLOBAL Element* spectrum, uint strip, Span filled, int kept, bool forward,
                              bool inverse, bool holds_taps) {
  const StripPlaces places = {first, first, first, 0, 0, false};
  JOIN(transform_strip, _at)
  (places, shared, roots, spectrum, strip, filled, kept, forward, inverse, holds_taps);
}
