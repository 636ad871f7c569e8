// The taps are real, so two real tiles ride through a convolution as the two parts of one complex tile.
// Where the data is COMPLEX, the pair is the two parts of one tile. The imaginary part of a sample then lies
// a z stride after the real one.
// Takes: COMPLEX, UNPAIRED.

typedef struct {
  uint holds_taps;  // The input is the taps, as Real, and the run makes their spectrum.
  uint pads_with_zeros;
} Run;

// A value of `holds_taps`, for spectra that only hard tiles need.
#define TAPS_IF_NEEDED 2

typedef struct {
  Corner first, second;
} TilePair;

// Partners come from one item of the batch, so that a bright image adds no rounding to a dim one. An odd
// tile's partner lies beyond all samples and outputs, as does that of an UNPAIRED one.
FUNCTION TilePair locate_pair(const Frame* frame, uint index) {
  if (COMPLEX) {
    const TilePair parts = {locate_tile(frame, index), locate_tile(frame, index)};
    return parts;
  }
  if (UNPAIRED) {
    TilePair alone = {locate_tile(frame, index), locate_tile(frame, index)};
    alone.second.x = frame->x.outputs + frame->x.taps;
    return alone;
  }
  const uint tiles = frame->x.tiles * frame->y.tiles * frame->z.tiles;
  const uint item = index / ((tiles + 1) / 2);
  const uint tile = 2 * (index - item * ((tiles + 1) / 2));
  TilePair pair;
  pair.first = locate_tile(frame, item * tiles + tile);
  pair.second = locate_tile(frame, item * tiles + LESSER(tile + 1, tiles - 1));
  if (tile + 1 == tiles) pair.second.x = frame->x.outputs + frame->x.taps;
  return pair;
}

FUNCTION Corner corner_of(TilePair pair, bool second) { return second ? pair.second : pair.first; }

// How far along an axis either tile has outputs, and how far the samples that they need reach.
FUNCTION int pair_outputs(const Axis* axis, Index first, Index second) {
  return outputs_from(axis, LESSER(first, second));
}

FUNCTION int pair_samples(const Axis* axis, Index first, Index second) {
  return pair_outputs(axis, first, second) + axis->taps - 1;
}

// How far a group's share of a pair lies from the corners, and how many of its columns may be outputs.
typedef struct {
  int z, y, x, most_columns;
  int second_y, second_x;  // How much further the second tile's share lies.
} Shift;

FUNCTION Shift no_shift() {
  const Shift shift = {0, 0, 0, 0x7fffffff, 0, 0};
  return shift;
}

FUNCTION Shift shift_of(Shift shift, bool second) {
  shift.y += second ? shift.second_y : 0;
  shift.x += second ? shift.second_x : 0;
  return shift;
}

FUNCTION int rows_kept(const Frame* frame, Corner corner, Shift shift) {
  return shift.z < outputs_from(&frame->z, corner.z) ? outputs_from(&frame->y, corner.y) - shift.y : 0;
}

FUNCTION int columns_kept(const Frame* frame, Corner corner, Shift shift) {
  return min(outputs_from(&frame->x, corner.x) - shift.x, shift.most_columns);
}

typedef struct {
  int first, end;
} Span;

// The fft method's tiles are blocks in scratch memory. As in src/ops/convolve/gpu/fft_passes.hpp.
typedef struct {
  uint first, count;          // The blocks of this launch, among all of the problem's.
  uint depth, height, width;  // Of a block.
  uint outer_rows;            // Of a group of the first or the last pass.
  uint groups;                // How many the pass has work for. A gated one is launched with fewer.
} Wave;

// A kernel cut into boxes of taps. As in src/ops/convolve/gpu/spectral.hpp.
typedef struct {
  int count, down, across;   // Parts in all, and along y and x.
  int depth, height, width;  // Taps in a part.
} Partition;

FUNCTION Corner first_tap(const Partition* partition, int part) {
  Corner tap;
  tap.item = 0;
  tap.z = part / partition->across / partition->down * partition->depth;
  tap.y = part / partition->across % partition->down * partition->height;
  tap.x = part % partition->across * partition->width;
  return tap;
}
