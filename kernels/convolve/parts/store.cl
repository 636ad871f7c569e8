// The one store, which every result passes through. It combines a sum with the elements of the other arrays
// at its place, converts the result and writes it.
// Takes: OTHER_COUNT, RULE, FIRST_OTHER_TYPE, SECOND_OTHER_TYPE.

// As `Rule` in src/ops/convolve/problem.hpp.
#define RULE_PLAIN 0
#define RULE_ADD 1
#define RULE_DIVIDE 2
#define RULE_KEEP_GAPS 3
#define RULE_TRUNCATE 4
#define RULE_RATIO 5
#define RULE_UPDATE 6

FUNCTION Real truncated(Real sum, Real margin) {
  const Real value = sum + (sum < 0 ? -margin : margin);
  const Real limit = OUTPUT_MAX <= 0x7fffffff ? 2147483648.0f : 9223372036854775808.0f;
  const Real held = fabs(value) < limit ? value : -limit;
  return OUTPUT_MAX <= 0x7fffffff ? (Real)(Output)(int)held : (Real)(Output)(long)held;
}

// A kernel's arguments after its output. Those past OTHER_COUNT are null.
#define OTHERS \
  GLOBAL const FIRST_OTHER_TYPE *RESTRICT first_other, GLOBAL SECOND_OTHER_TYPE *RESTRICT second_other

// One place in the output and in the other arrays.
typedef struct {
  GLOBAL Output* output;
  GLOBAL const FIRST_OTHER_TYPE* first;
  GLOBAL SECOND_OTHER_TYPE* second;
} Destination;

FUNCTION Index distance_in(const Other* other, Index z, Index y, Index x) {
  return z * other->z_stride + y * other->y_stride + x * other->x_stride;
}

FUNCTION Index offset_in(const Other* other, const Frame* frame, Corner corner) {
  return other->offset + item_offset(frame, corner.item, other->batch_stride, other->round_stride) +
         distance_in(other, corner.z, corner.y, corner.x);
}

// `arrays` holds the kernel's arguments as they came.
FUNCTION Destination destination_of(Destination arrays, const Frame* frame, Corner corner) {
  const Destination at = {arrays.output + output_offset(frame, corner),
                          arrays.first + offset_in(frame->others, frame, corner),
                          arrays.second + offset_in(frame->others + 1, frame, corner)};
  return at;
}

// Steps along x are then constant offsets, and the places of several outputs take no registers of their own.
#define ROWS_ARE_DENSE (RULE == RULE_RATIO || RULE == RULE_UPDATE)

FUNCTION Destination moved(Destination from, const Frame* frame, int z, int y, int x) {
  const int dense = ROWS_ARE_DENSE ? x : 0;
  const int strided = x - dense;
  const Destination at = {from.output + z * frame->z.output_stride + y * frame->y.output_stride +
                              strided * frame->x.output_stride + dense,
                          from.first + distance_in(frame->others, z, y, strided) + dense,
                          from.second + distance_in(frame->others + 1, z, y, strided) + dense};
  return at;
}

// The other arrays' elements, and then the output's own.
#define OTHER_VALUES 3

FUNCTION void load_others(Real* others, Destination at, bool exists) {
  others[0] = others[1] = others[2] = 0;
  if (RULE == RULE_UPDATE && exists) others[2] = *at.output;
  if (OTHER_COUNT > 0 && exists)
    others[0] = FIRST_OTHER_IS_HALF ? half_bits_to_float((ushort)*at.first) : (Real)*at.first;
  if (OTHER_COUNT > 1 && exists)
    others[1] = SECOND_OTHER_IS_HALF ? half_bits_to_float((ushort)*at.second) : (Real)*at.second;
}

// Also writes the second array where the rule does.
FUNCTION Real combined(Real sum, const Real* others, Destination at, const Frame* frame, bool exists) {
  const Real* const constants = frame->constants;
  if (RULE == RULE_ADD) return others[0] + sum;
  if (RULE == RULE_DIVIDE) return interpolated(sum, others[0], 1);
  if (RULE == RULE_KEEP_GAPS) return others[0] != others[0] ? others[0] : sum;
  if (RULE == RULE_TRUNCATE) return truncated(sum, constants[0]);
  if (RULE == RULE_RATIO) {
    const Real ratio =
        quick_divide(fmax(others[0] + constants[0], (Real)0), fmax(sum + constants[1], constants[2]));
    return isfinite(others[0]) ? ratio - 1 : (Real)0;
  }
  if (RULE == RULE_UPDATE) {
    const Real next = others[2] * fmax(1 + sum * others[0], (Real)0);
    if (exists) *at.second = next;
    return fmax(next + constants[0] * (next - others[1]), constants[1] * next + constants[2]);
  }
  return sum;
}

// With the other arrays' elements loaded already. It touches no memory unless the place `exists`.
FUNCTION void store_with(Real sum, const Real* others, Destination at, const Frame* frame, bool exists) {
  const Output result = to_output(combined(sum, others, at, frame, exists));
  if (exists) *at.output = result;
}

FUNCTION void store(Real sum, Destination at, const Frame* frame, bool exists) {
  Real others[OTHER_VALUES];
  load_others(others, at, exists);
  store_with(sum, others, at, frame, exists);
}

// Four neighbours along x, which are the output's aligned quad at `target`. The caller counts that pointer in
// quads, since NVRTC splits the store of a quad whose address was counted in elements.
FUNCTION void store_quad(const Real* sums, GLOBAL OutputQuad* target, Destination at, const Frame* frame,
                         bool exists) {
  Real others[4][OTHER_VALUES];
  UNROLLED_FOR (int i = 0; i < 4; ++i) load_others(others[i], moved(at, frame, 0, 0, i), exists);
  Real results[4];
  UNROLLED_FOR (int i = 0; i < 4; ++i)
    results[i] = combined(sums[i], others[i], moved(at, frame, 0, 0, i), frame, exists);
  const OutputQuad quad = to_outputs(results);
  if (exists) *target = quad;
}
