// Which block of a wave, and which of its rows, a group of the fft method works on. A block is a pair of real
// boxes in scratch memory.
//
// The CHANNELS of an image, or the kernels of a BANK, are one round of the batch. They share their samples'
// sectors or the samples themselves, so all their blocks at one place follow one another.
// Takes: BANK, BORROWS, CHANNELS, COMPLEX, FLAT, UNPAIRED.

// Finding its place takes a group hundreds of instructions, and a FLAT problem has one axis less to work out.
FUNCTION Frame with_known_depth(Frame frame) {
  if (!FLAT) return frame;
  frame.z.samples = frame.z.outputs = frame.z.taps = frame.z.step = frame.z.tiles = frame.z.reciprocal = 1;
  frame.z.lead = frame.z.trail = frame.z.shift = 0;
  return frame;
}

FUNCTION uint depth_of(Wave wave) { return FLAT ? 1 : wave.depth; }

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

// A block BORROWS the transformed rows that it shares with the one below it, if that is in the same wave.
// Returns how many blocks later that comes, or 0.
FUNCTION uint to_lender(const Frame* frame, TilePair pair, uint block, Wave wave, Run run) {
  const uint distance = frame->x.tiles / (COMPLEX || UNPAIRED ? 1 : 2) * (CHANNELS ? frame->stack.count : 1);
  const bool has_one = pair.first.y + frame->y.step < frame->y.outputs && block + distance < wave.count;
  return BORROWS && !run.holds_taps && has_one ? distance : 0;
}

FUNCTION Span without_borrowed(Span rows, uint lender, const Frame* frame) {
  if (lender > 0) rows.end = min(rows.end, frame->y.step);
  return rows;
}

// The product leaves the rows that a block lends as they are, and puts its results after them.
FUNCTION Index start_of_results(const Frame* frame, Wave wave, Run run) {
  return BORROWS && !run.holds_taps ? (Index)(wave.height - frame->y.step) * wave.width : 0;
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
  rows.offset = ((Index)rows.block * depth_of(wave) + rows.z) * wave.height * TILE_COLUMNS;
  return rows;
}
