// What one group of convolve/taps/survey.cl found in its slice of a kernel.

#define HAS_POSITIVE_TAP 1U
#define HAS_NEGATIVE_TAP 2U
#define HAS_ZERO_TAP 4U
#define HAS_NON_FINITE_TAP 8U

// The exponent of taps that are all zero, below every other.
#define NO_EXPONENT (-2048)

typedef struct {
  int exponent;         // Of the largest tap.
  float norm, squares;  // With that power of two taken out.
  uint signs;
  uint inner_weight, edge_weight;  // As complements of levels.
} Findings;
