// Where the first and last passes of the fft method keep a plane of a block. The pass along y takes strips of
// 2^STRIP_BITS columns, whose rows alone would be too short for memory to deliver at full speed. So each band
// of 2^BAND_BITS rows is laid out strip by strip.
// Takes: BAND_BITS, IN_QUADS, REAL_TYPE, STRIP_BITS.

FUNCTION Index in_plane(uint row, uint column) {
  return (Index)(row >> BAND_BITS << BAND_BITS) * TILE_COLUMNS +
         ((column >> STRIP_BITS << BAND_BITS | low_bits(row, BAND_BITS)) << STRIP_BITS |
          low_bits(column, STRIP_BITS));
}

// IN_QUADS, a thread keeps each two of its values side by side.
FUNCTION Index thread_in_block(BlockRows rows) {
  const uint place = thread_in_scratch() + (IN_QUADS ? thread_index() % LINE_THREADS : 0);
  return rows.offset + in_plane(rows.y + place / TILE_COLUMNS, place % TILE_COLUMNS);
}

FUNCTION void write_rows(const Element* values, GLOBAL Element* scratch, BlockRows rows) {
  GLOBAL Element* const own = scratch + thread_in_block(rows);
  UNROLLED_FOR (int i = 0; i < VALUES; i += IN_QUADS ? 2 : 1) {
    const Index place = in_plane(0, value_in_scratch(i));
    if (IN_QUADS) {
      const QUAD_OF(REAL_TYPE) quad = {values[i].x, values[i].y, values[i | 1].x, values[i | 1].y};
      ((GLOBAL QUAD_OF(REAL_TYPE)*)scratch)[thread_in_block(rows) / 2 + place / 2] = quad;
    } else {
      own[place] = values[i];
    }
  }
}

FUNCTION void read_rows(Element* values, GLOBAL const Element* scratch, BlockRows rows) {
  GLOBAL const Element* const own = scratch + thread_in_block(rows);
  UNROLLED_FOR (int i = 0; i < VALUES; i += IN_QUADS ? 2 : 1) {
    const Index place = in_plane(0, value_in_scratch(i));
    if (IN_QUADS) {
      const QUAD_OF(REAL_TYPE) quad = ((GLOBAL const QUAD_OF(REAL_TYPE)*)own)[place / 2];
      values[i] = make_element(quad.x, quad.y);
      values[i | 1] = make_element(quad.z, quad.w);
    } else {
      values[i] = own[place];
    }
  }
}
