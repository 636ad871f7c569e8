// Where the lines of one pass of an FFT lie.
//
// A group transforms LINES lines of LENGTH points, with LINE_THREADS threads for each. An axis that is too
// long for that takes several passes (IS_PIECE). One that follows passes of L points in all finds point r of
// line (j, k), for k < L, at index j L + k + r N / LENGTH of the axis, and leaves it at (j LENGTH + r) L + k.
// Takes: INPUT_ACROSS, IS_PIECE, LENGTH, LINES, OUTPUT_ACROSS.

#define LINE_THREADS (THREADS / LINES)

// Neighbouring threads take neighbouring lines if `across`, and else neighbouring points.
FUNCTION uint line_in_group(bool across) {
  return across ? thread_index() % LINES : thread_index() / LINE_THREADS;
}
FUNCTION uint rank_in_line(bool across) {
  return across ? thread_index() / LINES : thread_index() % LINE_THREADS;
}

// Threads past the last line get that line again, to load but not to store.
FUNCTION Line find_line(Layout layout, LineRange range, bool is_output) {
  const Side side = is_output ? layout.output : layout.input;
  uint number = range.first + line_in_group(is_output ? OUTPUT_ACROSS : INPUT_ACROSS);
  Line line;
  line.exists = number < range.end;
  number = min(number, range.end - 1);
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
