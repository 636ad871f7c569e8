// Where the first and last passes of the fft method keep a plane of a block. The pass along y takes strips of
// 2^STRIP_BITS columns, whose rows alone would be too short for memory to deliver at full speed. So each band of
// 2^BAND_BITS rows is laid out strip by strip.
// Takes: BAND_BITS, STRIP_BITS.

FUNCTION Index in_plane(uint row, uint column) {
  return (Index)(row >> BAND_BITS << BAND_BITS) * TILE_COLUMNS +
         ((column >> STRIP_BITS << BAND_BITS | low_bits(row, BAND_BITS)) << STRIP_BITS | low_bits(column, STRIP_BITS));
}

FUNCTION Index thread_in_block(BlockRows rows) {
  return rows.offset + in_plane(rows.y + thread_in_scratch() / TILE_COLUMNS, thread_in_scratch() % TILE_COLUMNS);
}

FUNCTION Index value_in_block(int value) { return in_plane(0, value_in_scratch(value)); }
