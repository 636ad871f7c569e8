// What a group knows of the pair of tiles that it has claimed, and where it keeps the rest.

// Magnitudes are sorted into bins by their exponent, of which float64 takes four to a bin. The last holds infinity.
#define BIN_EXPONENTS (sizeof(Real) == 4 ? 1 : 4)
#define BIN_SHIFT (sizeof(Real) == 4 ? 23 : 22)
#define BINS (sizeof(Real) == 4 ? 256 : 512)

// A sample whose products are added directly. Its key is its position in the tile's footprint.
typedef struct {
  Real value;
  uint key;
} Listed;

// How far a tile's descent through its magnitudes has come.
typedef struct {
  uint peak, faintest_sample;  // Of what is left; the second as a complement.
  int ceiling;                 // The bins from this one up are done.
  int low, high;               // This round transforms the bins from low to high, and lists those up to the ceiling.
  uint listed;
  float trust;
} Descent;

// It fills the last STATE_BYTES of shared memory.
typedef struct {
  TilePair pair;
  WorklistEntry claimed;
  uint faintest_probes[2];
  uint findings;
  Descent descents[2];
} State;

// As in src/convolve/gpu/bands.hpp.
typedef struct {
  Index pitch, sums, missing, marks, lists;  // A group's scratch memory starts with a block. These are in bytes.
  uint pairs;
  int band_bins;
  float trusted;       // The least magnitude that stands on the floor of samples up to 1.
  float least_weight;  // In the units of the transformed taps.
} Layout;

typedef struct {
  GLOBAL Element* block;
  GLOBAL Element* sums;     // For each output of the two tiles.
  GLOBAL Element* missing;  // The taps that meet NaN, summed.
  GLOBAL uint* marks;
  GLOBAL Listed* lists;
} Scratch;

FUNCTION Scratch own_scratch(GLOBAL uchar* memory, const Layout* layout) {
  GLOBAL uchar* const own = memory + group_index() * layout->pitch;
  Scratch scratch;
  scratch.block = (GLOBAL Element*)own;
  scratch.sums = (GLOBAL Element*)(own + layout->sums);
  scratch.missing = (GLOBAL Element*)(own + layout->missing);
  scratch.marks = (GLOBAL uint*)(own + layout->marks);
  scratch.lists = (GLOBAL Listed*)(own + layout->lists);
  return scratch;
}

FUNCTION Corner tile_corner(SHARED const State* state, int which) { return (&state->pair.first)[which]; }

// How far either tile has outputs.
FUNCTION int planes_out(const Frame* frame, SHARED const State* state) {
  return pair_outputs(&frame->z, state->pair.first.z, state->pair.second.z);
}

FUNCTION int rows_out(const Frame* frame, SHARED const State* state) {
  return pair_outputs(&frame->y, state->pair.first.y, state->pair.second.y);
}
