// What the host says about one pass of an FFT. src/ops/fft/gpu/line_layout.hpp has the same structures.

// How the points are kept in memory.
#define COMPLEX 0
#define REAL 1    // Only the real parts.
#define PAIRED 2  // Two real samples in each point.
#define HALVED 3  // Only the frequencies up to the middle, since the rest are their conjugates.
#define FOLDED 4  // The half spectrum of the samples whose pairs these points are the spectrum of.

// For values below 2^31.
typedef struct {
  uint divisor, multiplier, shift;
} Divider;

// Distances count real parts.
typedef struct {
  Index offset, stride, inner_stride, outer_stride, outermost_stride;
} Side;

typedef struct {
  Side input, output;
  Divider inner, done, to_do, outer;
  uint lines;
  uint count;  // Of points along the whole axis, without a chirp's padding.
  uint fine_bits;
  uint unused;
} Layout;

typedef GLOBAL const Element* RESTRICT Factors;

// A group takes the lines from `first`, but none from `end` on.
typedef struct {
  uint first, end;
} LineRange;

// One thread's share of a line, which starts at its point `rank`.
typedef struct {
  Index offset;  // Of index 0 along the axis.
  uint first_index, index_step;
  uint turn;  // k
  bool exists;
} Line;

FUNCTION uint take_digit(uint* number, Divider base) {
  const uint whole = *number;
  *number = (uint)((ulong)whole * base.multiplier >> base.shift);
  return whole - *number * base.divisor;
}

// Whether the two samples of every point can move as one.
FUNCTION bool has_aligned_pairs(GLOBAL const Part* start, Index stride) {
  return stride == 1 && (size_t)start % sizeof(Element) == 0;
}
