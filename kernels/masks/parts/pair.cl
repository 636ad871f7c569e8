// A prediction and a reference, as dense lines of values or bits that start at a multiple of 16 bytes.
// src/ops/masks/gpu/launcher.cpp sets the constants and passes PAIR_PARAMETERS.
// Takes: *_IS_PACKED, *_IS_THRESHOLDED, UNIT, *_TYPE.

typedef QUAD_OF(uint) Words;

typedef struct {
  Index prediction_offset, reference_offset;  // In bytes.
  long prediction_least, reference_least;     // The thresholds, for integers.
  long ignored;
} Rules;

typedef struct {
  long label;  // 0 or 1 if IS_BINARY.
  bool is_ignored;
  bool is_faulty;
} Voxel;

typedef struct {
  uint set, ignored, faulty;
} Bits;

// A bit for each byte: the sum carries into a byte's top bit, and the product gathers those.
FUNCTION uint non_zero_bytes(uint word) {
  return ((((word & 0x7f7f7f7fU) + 0x7f7f7f7fU) | word) & 0x80808080U) * 0x00204081U >> 28;
}

#define OF_OPERAND(name) JOIN(OPERAND, name)
#define IS_PACKED OF_OPERAND(_IS_PACKED)
#define IS_FLOATING (!OF_OPERAND(_IS_INTEGER) && !OF_OPERAND(_IS_BOOL))
#define IS_THRESHOLDED OF_OPERAND(_IS_THRESHOLDED)
#define UNIT_BITS (UNIT * (IS_PACKED ? 1 : 8 * (int)sizeof(OF_OPERAND(_TYPE))))
#define UNIT_BYTES CEIL_DIV(UNIT_BITS, 8)

#define OPERAND PREDICTION
#define IS_REFERENCE 0
#include "masks/parts/operand.cl"
#define OPERAND REFERENCE
#define IS_REFERENCE 1
#include "masks/parts/operand.cl"

#define PAIR_PARAMETERS                                                                         \
  GLOBAL const uchar *RESTRICT prediction, GLOBAL const uchar *RESTRICT reference, Rules rules, \
      PREDICTION_Real prediction_threshold, REFERENCE_Real reference_threshold

typedef struct {
  GLOBAL const uchar* prediction;
  GLOBAL const uchar* reference;
  Rules rules;
  PREDICTION_Real prediction_threshold;
  REFERENCE_Real reference_threshold;
} Pair;

#define DECLARE_PAIR(name)                                                                            \
  const Pair name = {prediction + rules.prediction_offset, reference + rules.reference_offset, rules, \
                     prediction_threshold, reference_threshold}

FUNCTION Voxel predicted_at(const Pair* pair, Index index) {
  return PREDICTION_at(pair->prediction, index, pair->prediction_threshold, pair->rules);
}

FUNCTION Voxel reference_at(const Pair* pair, Index index) {
  return REFERENCE_at(pair->reference, index, pair->reference_threshold, pair->rules);
}

// The bits of a word of faults.
FUNCTION uint faults_of(uint in_prediction, uint in_reference) { return in_prediction | in_reference << 1; }
