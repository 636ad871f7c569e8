// Where the lines of one pass of an FFT lie. src/ops/fft/gpu/line_layout.hpp has the same structures.
//
// A group transforms LINES lines of LENGTH points, with LINE_THREADS threads for each. An axis that is too
// long for that takes several passes (IS_PIECE). One that follows passes of L points in all finds point r of
// line (j, k), for k < L, at index j L + k + r N / LENGTH of the axis, and leaves it at (j LENGTH + r) L + k.
// Takes: INPUT_ACROSS, IS_PIECE, LENGTH, LINES, OUTPUT_ACROSS.

// How the points are kept in memory.
#define COMPLEX 0
#define REAL 1    // Only the real parts.
#define PAIRED 2  // Two real samples in each point.
#define HALVED 3  // Only the frequencies up to the middle, since the rest are their conjugates.
#define FOLDED 4  // The half spectrum of the samples whose pairs these points are the spectrum of.

#define LINE_THREADS (THREADS / LINES)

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

// One thread's share of a line, which starts at its point `rank`.
typedef struct {
  Index offset;  // Of index 0 along the axis.
  uint first_index, index_step;
  uint turn;  // k
  bool exists;
} Line;

// Neighbouring threads take neighbouring lines if `across`, and else neighbouring points.
FUNCTION uint line_in_group(bool across) {
  return across ? thread_index() % LINES : thread_index() / LINE_THREADS;
}
FUNCTION uint rank_in_line(bool across) {
  return across ? thread_index() / LINES : thread_index() % LINE_THREADS;
}

FUNCTION uint take_digit(uint* number, Divider base) {
  const uint whole = *number;
  *number = (uint)((ulong)whole * base.multiplier >> base.shift);
  return whole - *number * base.divisor;
}

// Threads past the last line get that line again, to load but not to store.
FUNCTION Line find_line(Layout layout, bool is_output) {
  const Side side = is_output ? layout.output : layout.input;
  uint number = group_index() * LINES + line_in_group(is_output ? OUTPUT_ACROSS : INPUT_ACROSS);
  Line line;
  line.exists = number < layout.lines;
  number = min(number, layout.lines - 1);
  const uint inner = take_digit(&number, layout.inner);
  line.turn = IS_PIECE ? take_digit(&number, layout.done) : 0;
  const uint block = IS_PIECE ? take_digit(&number, layout.to_do) * layout.done.divisor : 0;
  const uint outer = take_digit(&number, layout.outer);
  line.offset =
      side.offset + inner * side.inner_stride + outer * side.outer_stride + number * side.outermost_stride;
  line.first_index = line.turn + (is_output ? block * LENGTH : block);
  line.index_step = !IS_PIECE ? 1 : layout.done.divisor * (is_output ? 1 : layout.to_do.divisor);
  return line;
}

// Whether the two samples of every point can move as one.
FUNCTION bool has_aligned_pairs(GLOBAL const Part* start, Index stride) {
  return stride == 1 && (size_t)start % sizeof(Element) == 0;
}
