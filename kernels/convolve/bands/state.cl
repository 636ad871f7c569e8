// What a group knows of the pair of tiles that it has claimed, and where it keeps the rest.

// The last bin of magnitudes holds infinity.
#define BIN_SHIFT (sizeof(Real) == 4 ? 23 : 22)
#define BINS (sizeof(Real) == 4 ? 256 : 512)

// A sample whose products are added directly. Its key is its position in the tile's footprint.
typedef struct {
  Real value;
  uint key;
} Listed;

// The bins from `low` to `high`, or none if that is -1.
typedef struct {
  int low, high;
} Band;

// What goes through the transform next.
#define NO_LAYER 0
#define BANDS_LAYER 1
#define MISSING_LAYER 2
#define TAPS_LAYER 3

// How far a tile's descent through its magnitudes has come.
typedef struct {
  uint faintest_probe;    // As a complement.
  int top;                // The highest bin that is left: BINS before the first sweep, and -1 at the end.
  Band waiting, current;  // For the next transform, and in this one.
  uint peak, peak_below;  // What a sweep finds above its cut, and below.
  uint listed, kept;      // With what the sweep adds to the list, and without.
  // In units of `Layout.square_unit`: the squares of this layer's samples, those of the first band, and what
  // flushing that band removed over what the L2 bound allows for each.
  uint squares, first_squares, removed;
  float other_squares;  // Those of brighter samples that the first band may count on.
  float trust;
  uint bright;  // The trust holds for windows with a sample of this level.
} Descent;

// It fills the last STATE_BYTES of shared memory.
typedef struct {
  TilePair pair;
  WorklistEntry claimed;
  uint findings;
  uint brightest;  // As on the list.
  uint census;     // Whether the footprints hold NaN, and anything else.
  uchar is_recomputed;
  uchar has_sums;  // From the method's own transform or from bands, with zeros for the samples that are not
                   // finite.
  uchar layer, adds;  // Whether this layer adds to earlier ones.
  uint last_layer;    // What follows the bands, until it is taken.
  uint has_more;      // Whether any step follows this one.
  Descent descents[2];
  Criteria criteria;
} State;

typedef struct {
  Index pitch, sums, missing, marks,
      lists;  // A group's scratch memory starts with a block. These are in bytes.
  uint pairs;
  float square_unit;
} Layout;

typedef struct {
  GLOBAL Element* block;
  GLOBAL Real* sums;     // For each output of the two tiles.
  GLOBAL Real* missing;  // The taps that meet NaN, summed.
  GLOBAL uint* marks;
  GLOBAL Listed* lists;
} Scratch;

FUNCTION Scratch own_scratch(GLOBAL uchar* memory, const Layout* layout) {
  GLOBAL uchar* const own = memory + group_index() * layout->pitch;
  Scratch scratch;
  scratch.block = (GLOBAL Element*)own;
  scratch.sums = (GLOBAL Real*)(own + layout->sums);
  scratch.missing = (GLOBAL Real*)(own + layout->missing);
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
