// Extends the group FFT to lengths of SEGMENTS times a power of two, where that is 3, 5, 7 or 9. A first step
// of that radix, in shared memory, leaves each segment of the line to be transformed by itself.
// Takes: SEGMENTS, TRANSFORM_Y, TWISTED, X_BITS, Y_BITS.

#include "arith/odd_roots.cl"
#define OF_STAGE(name) JOIN(name, of_segments)
#define ODD_PART SEGMENTS
#include "thread/odd_radix.cl"

#define SEGMENT_LENGTH (1 << (TRANSFORM_Y ? Y_BITS : X_BITS))

// The inverse DFT is the forward one with its frequencies in reverse.
FUNCTION void mix_points(SHARED Element* first, Roots twiddles, bool is_inverse) {
  const int pitch = padded(1 << TILE_BITS);
  Element points[SEGMENTS];
  UNROLLED_FOR (int i = 0; i < SEGMENTS; ++i) {
    points[i] = first[i * pitch];
    if (is_inverse && i > 0) points[i] = mul(points[i], conjugate(twiddles[(i - 1) * SEGMENT_LENGTH]));
  }
  odd_dft_of_segments(points);
  UNROLLED_FOR (int i = 0; i < SEGMENTS; ++i) {
    if (!is_inverse && i > 0) points[i] = mul(points[i], twiddles[(i - 1) * SEGMENT_LENGTH]);
    first[(is_inverse ? (SEGMENTS - i) % SEGMENTS : i) * pitch] = points[i];
  }
}

FUNCTION void mix_segments(Element* values, SHARED Part* shared, Roots roots, bool is_inverse) {
  if (SEGMENTS == 1) return;
  SHARED Part* const own = own_slots(shared, 0);
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) *(SHARED Element*)(own + slot_of(0, i)) = values[i];
  synchronize_group();
  UNROLLED_FOR (uint first = 0; first < 1 << TILE_BITS; first += THREADS) {
    const uint position = first + thread_index();
    if (position >= 1 << TILE_BITS) continue;
    mix_points((SHARED Element*)shared + padded(position),
               roots + FIRST_TWIDDLE + (TRANSFORM_Y ? position >> X_BITS : low_bits(position, X_BITS)),
               is_inverse);
  }
  synchronize_group();
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = *(SHARED const Element*)(own + slot_of(0, i));
}

// With point j of a row of M turned by j / 4M of a circle, products wrap around times i instead of 1. The
// real and imaginary parts are then the two halves of one real row, whose products wrap around times -1.
FUNCTION void twist(Element* values, Roots roots, bool is_inverse) {
  if (!TWISTED) return;
  Roots own = roots + FIRST_TWIDDLE + (SEGMENTS - 1) * SEGMENT_LENGTH + column_of(thread_position(0));
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) {
    const Element turn = own[column_of(value_position(0, i))];
    values[i] = mul(values[i], is_inverse ? conjugate(turn) : turn);
  }
}

FUNCTION void forward_lines(Element* values, SHARED Part* shared, Roots roots) {
  if (!FOLDS_TWIST) twist(values, roots, false);
  mix_segments(values, shared, roots, false);
  forward_fft(values, shared, roots);
}

FUNCTION void inverse_lines(Element* values, SHARED Part* shared, Roots roots) {
  inverse_fft(values, shared, roots);
  mix_segments(values, shared, roots, true);
  twist(values, roots, true);
}
