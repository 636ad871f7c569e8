// Loads LOAD_COUNT evenly spaced points of a line: from their form in memory, conjugated if `sign` is -1,
// times their weights (LOAD_WEIGHTED) and times the twiddles between passes (IS_TWIDDLED).
// Takes: IS_TWIDDLED, LOAD_FORM, LOAD_STREAMS, LOAD_WEIGHTED.

// `turns` holds 2^fine_bits consecutive powers of the root, and then every 2^fine_bits-th.
FUNCTION Element long_root(Factors turns, uint fine_bits, uint power) {
  const uint fine_count = 1U << fine_bits;
  return mul(turns[power & (fine_count - 1)], turns[fine_count + (power >> fine_bits)]);
}

// Three lookups in four are replaced by a product, since neighbouring threads' entries lie far apart.
FUNCTION void turn_points(Element* values, uint first_power, uint power_step, Factors turns, uint fine_bits) {
  Element near[4];
  UNROLLED_FOR (int i = 0; i < LOAD_COUNT; ++i) {
    if (i % 4 == 0) near[0] = long_root(turns, fine_bits, first_power + i * power_step);
    if (i > 0 && i < 4) near[i] = long_root(turns, fine_bits, i * power_step);
    values[i] = mul(values[i], i % 4 == 0 ? near[0] : mul(near[0], near[i % 4]));
  }
}

FUNCTION Element element_at(GLOBAL const Part* place) {
  return LOAD_STREAMS ? load_streaming((GLOBAL const Element*)place) : *(GLOBAL const Element*)place;
}

FUNCTION Element read_halved(GLOBAL const Part* start, Index stride, uint index, uint count) {
  const Element kept = element_at(start + min(index, count - index) * stride);
  return make_element(kept.x, index == 0 || 2 * index == count ? 0 : 2 * index < count ? kept.y : -kept.y);
}

// `turns` holds the powers of the root of order 2 count.
FUNCTION Element read_folded(GLOBAL const Part* place, GLOBAL const Part* mirror, uint index, Factors turns) {
  Element low = element_at(place);
  Element high = conjugate(element_at(mirror));
  if (index == 0) low.y = high.y = 0;
  return mul_add(subtract(low, high), conjugate(quarter_turn(turns[index])), add(low, high));
}

FUNCTION void read_points(Element* values, GLOBAL const Part* start, Index stride, uint first, uint step,
                          uint count, Factors turns, bool as_elements) {
  GLOBAL const Part* place = start + first * stride;
  GLOBAL const Part* mirror = start + ((Index)count - first) * stride;
  const Index distance = step * stride;
  UNROLLED_FOR (int i = 0; i < LOAD_COUNT; ++i, place += distance, mirror -= distance) {
    const uint index = first + i * step;
    if (LOAD_WEIGHTED && index >= count)
      values[i] = make_element(0, 0);
    else if (as_elements)
      values[i] = element_at(place);
    else if (LOAD_FORM == REAL)
      values[i] = make_element(*place, 0);
    else if (LOAD_FORM == PAIRED)
      values[i] = make_element(*place, place[stride / 2]);
    else if (LOAD_FORM == HALVED)
      values[i] = read_halved(start, stride, index, count);
    else
      values[i] = read_folded(place, mirror, index, turns);
  }
}

FUNCTION void load_points(Element* values, uint first_point, uint point_step, Line line,
                          GLOBAL const Part* input, Layout layout, Part sign, Factors turns,
                          Factors weights) {
  GLOBAL const Part* const start = input + line.offset;
  const Index stride = layout.input.stride * (LOAD_FORM == PAIRED ? 2 : 1);
  const uint first = line.first_index + first_point * line.index_step;
  const uint step = point_step * line.index_step;
  if (LOAD_FORM == COMPLEX || (LOAD_FORM == PAIRED && has_aligned_pairs(start, layout.input.stride))) {
    read_points(values, start, stride, first, step, layout.count, turns, true);
  } else {
    read_points(values, start, stride, first, step, layout.count, turns, false);
  }
  UNROLLED_FOR (int i = 0; i < LOAD_COUNT; ++i) {
    if (LOAD_WEIGHTED)
      values[i] = mul(values[i], weights[min(first + i * step, layout.count - 1)]);
    else if (!IS_TWIDDLED && LOAD_FORM != REAL && LOAD_FORM != PAIRED)
      values[i].y *= sign;
  }
  if (IS_TWIDDLED)
    turn_points(values, first_point * line.turn, point_step * line.turn, turns, layout.fine_bits);
}
