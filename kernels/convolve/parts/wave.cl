// Which block of a wave, and which of its rows, a group of the fft method works on. A block is a pair of real
// boxes in scratch memory.
//
// The CHANNELS of an image, or the kernels of a BANK, are one round of the batch. They share their samples'
// sectors or the samples themselves, so all their blocks at one place follow one another.
// Takes: BANK, CHANNELS.

FUNCTION uint rounds_in(const Frame* frame, uint count) {
  return (ulong)count * frame->stack.reciprocal >> frame->stack.shift;
}

FUNCTION TilePair locate_block(const Frame* frame, uint index) {
  if (!CHANNELS && !BANK) return locate_pair(frame, index);
  const uint place = rounds_in(frame, index);
  TilePair pair = locate_pair(frame, place);
  pair.first.item = pair.second.item = ((uint)pair.first.item - place) * frame->stack.count + index;
  return pair;
}

// A group of the first or the last pass has whole rows of one plane of a block.
typedef struct {
  TilePair pair;
  uint block;  // Within the wave.
  uint z, y;
  Index offset;  // Of the plane in scratch memory.
} BlockRows;

// Groups exist for the first `depth` planes and `height` rows of each block. Neighbours take the same rows of
// each channel.
FUNCTION BlockRows locate_rows(const Frame* frame, Wave wave, uint group, uint depth, uint height) {
  const uint bands = CEIL_DIV(height, (uint)TILE_ROWS);
  const bool alternates = CHANNELS && rounds_in(frame, wave.count) * frame->stack.count == wave.count;
  const uint band = alternates ? rounds_in(frame, group) : group;
  const uint plane = band / bands;
  const uint place = plane / depth;
  BlockRows rows;
  rows.block = alternates ? (place - band) * frame->stack.count + group : place;
  rows.pair = locate_block(frame, wave.first + rows.block);
  rows.z = plane - place * depth;
  rows.y = (band - plane * bands) * TILE_ROWS;
  rows.offset = ((Index)rows.block * wave.depth + rows.z) * wave.height * TILE_COLUMNS;
  return rows;
}
