// Which block of a wave, and which of its rows, a group of the fft method works on. A block is a pair of real
// boxes in scratch memory.
//
// Interleaved channels share their sectors of memory. So the blocks at one place of all CHANNELS follow one
// another, and neighbouring groups take the same rows of each.
// Takes: CHANNELS.

// The channels of an image are one round of the batch.
FUNCTION bool has_channels(const Frame* frame) { return CHANNELS > 1 && frame->stack.count == CHANNELS; }

FUNCTION TilePair locate_block(const Frame* frame, uint index) {
  if (!has_channels(frame)) return locate_pair(frame, index);
  TilePair pair = locate_pair(frame, index / CHANNELS);
  pair.first.item = pair.second.item = pair.first.item * CHANNELS + index % CHANNELS;
  return pair;
}

// A group of the first or the last pass has whole rows of one plane of a block.
typedef struct {
  TilePair pair;
  uint block;  // Within the wave.
  uint z, y;
  Index offset;  // In scratch memory.
} BlockRows;

// Groups exist for the first `depth` planes and `height` rows of each block.
FUNCTION BlockRows locate_rows(const Frame* frame, Wave wave, uint group, uint depth, uint height) {
  const uint bands = CEIL_DIV(height, (uint)TILE_ROWS);
  const uint band = has_channels(frame) ? group / CHANNELS : group;
  const uint plane = band / bands;
  const uint place = plane / depth;
  BlockRows rows;
  rows.block = has_channels(frame) ? place * CHANNELS + group % CHANNELS : place;
  rows.pair = locate_block(frame, wave.first + rows.block);
  rows.z = plane - place * depth;
  rows.y = (band - plane * bands) * TILE_ROWS;
  rows.offset = (((Index)rows.block * wave.depth + rows.z) * wave.height + rows.y) * TILE_COLUMNS;
  return rows;
}
