// Stores STORE_COUNT evenly spaced points of a line: each part times its `scale`, then times their weights
// (STORE_WEIGHTED), in their form in memory. FOLDED points go to shared memory, for `unfold_line`.
// Takes: FOLDED_PITCH, OUTPUT_ACROSS, STORE_FORM, STORE_STREAMS, STORE_WEIGHTED.

FUNCTION SHARED Element* folded_line(SHARED Part* shared) {
  return (SHARED Element*)shared + line_in_group(OUTPUT_ACROSS) * FOLDED_PITCH;
}

FUNCTION void write_points(const Element* values, GLOBAL Part* start, Index stride, uint first, uint step,
                           uint count, bool as_elements) {
  GLOBAL Part* place = start + first * stride;
  const Index distance = step * stride;
  UNROLLED_FOR (int i = 0; i < STORE_COUNT; ++i, place += distance) {
    const uint index = first + i * step;
    if (STORE_FORM == HALVED ? index > count / 2 : STORE_WEIGHTED && index >= count) continue;
    if (as_elements && STORE_STREAMS)
      store_streaming((GLOBAL Element*)place, values[i]);
    else if (as_elements)
      *(GLOBAL Element*)place = values[i];
    else
      *place = values[i].x;
    if (!as_elements && STORE_FORM == PAIRED) place[stride / 2] = values[i].y;
  }
}

FUNCTION void store_points(Element* values, uint first_point, uint point_step, Line line, GLOBAL Part* output,
                           Layout layout, Element scale, Factors weights, SHARED Element* folded) {
  GLOBAL Part* const start = output + line.offset;
  const Index stride = layout.output.stride * (STORE_FORM == PAIRED ? 2 : 1);
  const uint first = line.first_index + first_point * line.index_step;
  const uint step = point_step * line.index_step;
  UNROLLED_FOR (int i = 0; i < STORE_COUNT; ++i) {
    values[i] = make_element(values[i].x * scale.x, values[i].y * scale.y);
    if (STORE_WEIGHTED) values[i] = mul(values[i], weights[min(first + i * step, layout.count - 1)]);
    if (STORE_FORM == HALVED && (first + i * step == 0 || 2 * (first + i * step) == layout.count))
      values[i].y = 0;
    if (STORE_FORM == FOLDED) folded[first + i * step] = values[i];
  }
  if (STORE_FORM == FOLDED || !line.exists) return;
  if (STORE_FORM == PAIRED ? has_aligned_pairs(start, layout.output.stride) : STORE_FORM != REAL) {
    write_points(values, start, stride, first, step, layout.count, true);
  } else {
    write_points(values, start, stride, first, step, layout.count, false);
  }
}

// From the spectrum Z of `count` pairs, twice that of their samples: Z[k] + conj Z[count - k] is the even
// samples' and the difference i times the odd ones'. `turns` holds the powers of the root of order 2 count.
FUNCTION void unfold_line(SHARED const Element* folded, Line line, GLOBAL Part* output, Layout layout,
                          Factors turns) {
  const uint first = rank_in_line(OUTPUT_ACROSS);
  const Index distance = LINE_THREADS * layout.output.stride;
  GLOBAL Part* place = output + line.offset + first * layout.output.stride;
  GLOBAL Part* mirror = output + line.offset + ((Index)layout.count - first) * layout.output.stride;
  UNROLLED_FOR (int i = 0; i <= FOLDED_PITCH / 2 / LINE_THREADS; ++i, place += distance, mirror -= distance) {
    const uint index = first + i * LINE_THREADS;
    if (index > layout.count / 2 || !line.exists) continue;
    Element even, odd;
    sum_and_difference(folded[index], conjugate(folded[index == 0 ? 0 : layout.count - index]), &even, &odd);
    odd = mul(odd, quarter_turn(turns[index]));
    *(GLOBAL Element*)mirror = conjugate(subtract(even, odd));
    *(GLOBAL Element*)place = add(even, odd);
  }
}
