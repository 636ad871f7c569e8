// Reads the probes of a tile, which src/ops/convolve/probes.hpp describes.
// Takes: COMPLEX, INTERPOLATE, UNPAIRED.

#define LONGEST_PROBE 8
#define FEWEST_TO_SKIP_PEAK 4

// How many probes a tile has along an axis, and division by that.
typedef struct {
  uint count, reciprocal, shift;
} ProbeCount;

typedef struct {
  int length, spacing, first_length, last_length;
  ProbeCount at_edge, inside;
} ProbeAxis;

// As in src/ops/convolve/gpu/probe_lattice.hpp.
typedef struct {
  ProbeAxis z, y, x;
} ProbeLattice;

FUNCTION int take_digit(const ProbeCount* base, uint* probe) {
  const uint rest = (ulong)*probe * base->reciprocal >> base->shift;
  const int digit = *probe - rest * base->count;
  *probe = rest;
  return digit;
}

// Takes this axis's digit off a probe's number, and moves `place` from the tile's first output to the probe's
// first sample. Probes that a short tile has no room for repeat its last one. Returns whether the tile is
// clipped.
FUNCTION bool take_span(const ProbeAxis* probes, const Axis* axis, uint* probe, Index* place, int* length) {
  const Index begin = *place - axis->lead;
  const Index end = begin + outputs_from(axis, *place) + axis->taps - 1;
  const int count = (int)(LESSER(end, axis->samples) - GREATER(begin, 0));
  const int offset = take_digit(&probes->at_edge, probe) * probes->spacing;
  const bool is_last = offset > 0 && offset + probes->length >= count;
  if (is_last && end >= axis->samples) *length = probes->last_length;
  if (offset == 0 && begin <= 0) *length = probes->first_length;
  *length = min(*length, count);
  *place = GREATER(begin, 0) + (is_last ? count - *length : offset);
  return begin < 0 || end > axis->samples;
}

// The same in a tile that lies wholly inside the input, as a distance from its first sample. It needs none at
// its ends.
FUNCTION int take_start(const ProbeAxis* probes, uint* probe) {
  return (take_digit(&probes->inside, probe) + 1) * probes->spacing - 1;
}

FUNCTION bool lies_inside(const Axis* axis, Index first_output) {
  return first_output >= axis->lead &&
         first_output + (axis->step + axis->taps - 1 - axis->lead) <= axis->samples;
}

// A sample that is not finite settles the windows that hold it, unless it is to be left out. A probe with
// many such says nothing.
#define SAYS_NOTHING (~0U)

FUNCTION uint probe_level(GLOBAL const Input* first, const Frame* frame, int depth, int height, int width) {
  uint largest = 0;
  uint second = 0;
  int missing = 0;
  PRIVATE_FOR (int row = 0, y = 0; row < depth * height; ++row) {
    Input stored[LONGEST_PROBE], imaginary[LONGEST_PROBE];
    GLOBAL const Input* next = first + y * frame->y.input_stride;
    UNROLLED_FOR (int x = 0; x < LONGEST_PROBE; ++x, next += frame->x.input_stride) {
      stored[x] = x < width ? *next : (Input)0;
      imaginary[x] = COMPLEX && x < width ? next[frame->z.input_stride] : (Input)0;
    }
    UNROLLED_FOR (int x = 0; x < LONGEST_PROBE; ++x) {
      const Real sample = to_real(stored[x]);
      const bool is_missing = INTERPOLATE && sample != sample;
      const uint level =
          is_missing ? 0 : max(level_of(sample), COMPLEX ? level_of(to_real(imaginary[x])) : 0U);
      missing += is_missing;
      second = max(second, min(largest, level));
      largest = max(largest, level);
    }
    if (++y == height) {
      y = 0;
      first += frame->z.input_stride;
    }
  }
  const int samples = depth * height * width;
  if (4 * missing > samples) return SAYS_NOTHING;
  return largest >= INFINITE_LEVEL || samples < FEWEST_TO_SKIP_PEAK ? largest : second;
}

FUNCTION uint probes_in_tile(const ProbeLattice* lattice) {
  return lattice->z.at_edge.count * lattice->y.at_edge.count * lattice->x.at_edge.count;
}

#define PROBE_READERS (COMPLEX || UNPAIRED ? THREADS : THREADS / 2)

// The threads share out each tile's probes from `begin` to `end`. `faintest_probes` takes the complement of
// their levels, at index `pitch` for the second tile.
FUNCTION void read_probes(SHARED uint* faintest_probes, int pitch, SHARED uint* findings, SOURCE source,
                          const Frame* frame, const ProbeLattice* lattice, TilePair pair, uint begin,
                          uint end) {
  const bool second = thread_index() >= PROBE_READERS;
  const uint own = begin + thread_index() % PROBE_READERS;
  const Corner corner = corner_of(pair, second);
  const bool is_inside =
      lies_inside(&frame->z, corner.z) & lies_inside(&frame->y, corner.y) & lies_inside(&frame->x, corner.x);
  const uint inside = lattice->z.inside.count * lattice->y.inside.count * lattice->x.inside.count;
  const uint own_end = is_inside ? min(end, inside) : corner.x < frame->x.outputs ? end : 0;
  uint faintest = 0;
  PRIVATE_FOR (uint done = 0; begin + done < end; done += PROBE_READERS) {
    uint probe = own + done;
    if (probe >= own_end) continue;
    Corner place = corner;
    int depth = lattice->z.length;
    int height = lattice->y.length;
    int width = lattice->x.length;
    if (is_inside) {
      place.x += take_start(&lattice->x, &probe) - frame->x.lead;
      place.y += take_start(&lattice->y, &probe) - frame->y.lead;
      place.z += take_start(&lattice->z, &probe) - frame->z.lead;
    } else {
      const bool is_first = probe == 0;
      bool is_clipped = take_span(&lattice->x, &frame->x, &probe, &place.x, &width);
      is_clipped |= take_span(&lattice->y, &frame->y, &probe, &place.y, &height);
      is_clipped |= take_span(&lattice->z, &frame->z, &probe, &place.z, &depth);
      if (is_first && is_clipped) atomic_or(findings, IS_CLIPPED);
    }
    const uint level =
        probe_level(source + input_offset(frame, place.item) + place.z * frame->z.input_stride +
                        place.y * frame->y.input_stride + place.x * frame->x.input_stride,
                    frame, depth, height, width);
    if (INTERPOLATE && level == SAYS_NOTHING) atomic_or(findings, LACKS_PROBES);
    faintest = max(faintest, ~level);
  }
  raise_to(faintest_probes + (second ? pitch : 0), faintest);
}
