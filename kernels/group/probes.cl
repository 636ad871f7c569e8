// Reads the probes of a tile, which src/convolve/probes.hpp describes.

#define LONGEST_PROBE 8
#define FEWEST_TO_SKIP_PEAK 4

// The part of a tile's samples along an axis that lies inside the input.
typedef struct {
  Index first;
  int count;
  bool is_at_start, is_at_end, is_clipped;
} Reach;

FUNCTION Reach reach_of(const Axis* axis, Index first_output) {
  const Index begin = first_output - axis->lead;
  const Index end = begin + outputs_from(axis, first_output) + axis->taps - 1;
  Reach reach;
  reach.first = GREATER(begin, 0);
  reach.count = (int)(LESSER(end, axis->samples) - reach.first);
  reach.is_at_start = begin <= 0;
  reach.is_at_end = end >= axis->samples;
  reach.is_clipped = begin < 0 || end > axis->samples;
  return reach;
}

// Takes this axis's digit off a probe's number, and gives y samples from x on. Probes that a short tile has no room
// for repeat its last one.
FUNCTION PAIR_OF(int) take_span(const ProbeAxis* axis, Reach reach, uint* probe) {
  const uint rest = (ulong)*probe * axis->reciprocal >> axis->shift;
  PAIR_OF(int) span;
  span.x = (*probe - rest * axis->count) * axis->spacing;
  *probe = rest;
  const bool is_last = span.x > 0 && span.x + axis->length >= reach.count;
  span.y = is_last ? (reach.is_at_end ? axis->last_length : axis->length)
                   : (span.x == 0 && reach.is_at_start ? axis->first_length : axis->length);
  span.y = min(span.y, reach.count);
  if (is_last) span.x = reach.count - span.y;
  return span;
}

// A sample that is not finite settles the windows that hold it, unless it is to be left out.
FUNCTION uint probe_level(GLOBAL const Input* first, const Frame* frame, int depth, int height, int width) {
  uint largest = 0;
  uint second = 0;
  PRIVATE_LOOP for (int row = 0, y = 0; row < depth * height; ++row) {
    Input stored[LONGEST_PROBE];
    GLOBAL const Input* next = first + y * frame->y.input_stride;
    UNROLL for (int x = 0; x < LONGEST_PROBE; ++x, next += frame->x.input_stride) stored[x] = x < width ? *next : (Input)0;
    UNROLL for (int x = 0; x < LONGEST_PROBE; ++x) {
      const Real sample = to_real(stored[x]);
      const uint level = INTERPOLATE && sample != sample ? 0 : level_of(sample);
      second = max(second, min(largest, level));
      largest = max(largest, level);
    }
    if (++y == height) {
      y = 0;
      first += frame->z.input_stride;
    }
  }
  return largest >= INFINITE_LEVEL || depth * height * width < FEWEST_TO_SKIP_PEAK ? largest : second;
}

FUNCTION uint probes_in_tile(const Criteria* criteria) { return criteria->z.count * criteria->y.count * criteria->x.count; }

// Half the threads read each tile's probes from `begin` to `end`. `faintest` takes the complement of their levels, at
// `faintest[pitch]` for the second tile.
FUNCTION void read_probes(SHARED uint* faintest, int pitch, SHARED uint* findings, SOURCE source, const Frame* frame,
                          const Criteria* criteria, TilePair pair, uint begin, uint end) {
  const bool second = thread_index() >= THREADS / 2;
  const uint own = begin + thread_index() % (THREADS / 2);
  PRIVATE_LOOP for (uint done = 0; begin + done < end; done += THREADS / 2) {
    const Corner corner = corner_of(pair, second);
    uint probe = own + done;
    if (probe >= end || corner.x >= frame->x.outputs) continue;
    const Reach planes = reach_of(&frame->z, corner.z);
    const Reach rows = reach_of(&frame->y, corner.y);
    const Reach columns = reach_of(&frame->x, corner.x);
    if (probe == 0 && (planes.is_clipped || rows.is_clipped || columns.is_clipped)) atomic_or(findings, IS_CLIPPED);
    const PAIR_OF(int) x = take_span(&criteria->x, columns, &probe);
    const PAIR_OF(int) y = take_span(&criteria->y, rows, &probe);
    const PAIR_OF(int) z = take_span(&criteria->z, planes, &probe);
    GLOBAL const Input* const first = source + frame->input_offset + corner.item * frame->input_batch_stride +
                                      (planes.first + z.x) * frame->z.input_stride +
                                      (rows.first + y.x) * frame->y.input_stride + (columns.first + x.x) * frame->x.input_stride;
    raise_to(faintest + (second ? pitch : 0), ~probe_level(first, frame, z.y, y.y, x.y));
  }
}
