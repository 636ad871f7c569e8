#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/triple.hpp"
#include "faltung/convolve.hpp"

namespace faltung::convolution {

/// What a sample counts as: itself, 0 if it is NaN, or 0 if it is NaN and else 1.
enum class Reading { samples, values, weights };

[[nodiscard]] inline double read_as(Reading reading, double sample) {
  if (reading == Reading::samples) return sample;
  return std::isnan(sample) ? 0 : reading == Reading::weights ? 1 : sample;
}

/// What is stored for a sum, given the elements of other arrays at its place. Each rule has a case in
/// kernels/convolve/parts/store.cl and one in cpu/box_io.cpp.
enum class Rule {
  plain,      ///< The sum.
  add,        ///< other + sum.
  divide,     ///< sum / other, or NaN where the other is 0.
  keep_gaps,  ///< The sum, or NaN where the other is NaN.
  /// The sum, moved away from zero by the constant, as C converts it to the output's integer type: it is cut
  /// off and wraps around. C goes through int32 if that holds the type, and else int64. NaN and what lies
  /// outside of those become their least value, as on x86. It does not serve uint64.
  truncate,
  /// max(other + c0, 0) / max(sum + c1, c2) - 1, or 0 where the other is not finite. Under this rule and the
  /// next, the output and the others are dense along x.
  ratio,
  /// With x = output max(1 + sum first, 0), the output becomes max(x + c0 (x - second), c1 x + c2), and the
  /// second other becomes x. Both have the sum type, and the problem must not be judged.
  update,
};

/// How a problem stands to complex data.
enum class Parts {
  real,
  /// It is a complex convolution, spelled out as a real one. The input's two planes are the parts of each
  /// sample. A bank of two kernels, two planes deep, makes the parts of the result, which lie side by side.
  /// Any solver may take it as it stands.
  as_planes,
  /// It is complex as it stands, and a transform takes the parts as a pair of tiles. See terms.hpp.
  as_pair,
};

constexpr std::size_t most_others = 2;

using Constants = std::array<double, 4>;

/// It is computed in the sum type, before the conversion to the output's.
struct Combination {
  Rule rule = Rule::plain;
  std::vector<ElementType> other_types = {};  ///< One for each array that the rule reads: real, and not bool.
};

/// The one form that solvers see. Mode, origin, correlation and axes are already reduced to
///
///     out[b, i] = sum over j of taps[kernel of b, j] * x[b, i + j - lead]
///
/// where i and j run over three axes and x is the input extended by the boundary rule. Nothing is empty, and
/// x is normally the axis with the smallest stride.
struct Problem {
  Triple input{1, 1, 1};
  Triple output{1, 1, 1};
  Triple kernel{1, 1, 1};
  Triple lead{0, 0, 0};    ///< In [0, kernel).
  std::int64_t batch = 1;  ///< The items of the output. Each kernel has equally many.
  std::int64_t kernels = 1;
  std::int64_t bank = 1;  ///< How many of the kernels read each image.
  /// From 2 to 4 where so many items of the batch lie side by side in each pixel of the pattern, as colours
  /// do. It is only a hint, since a run may bring any strides.
  std::int64_t channels = 1;
  Boundary boundary = Boundary::constant;
  double fill = 0;  ///< May be NaN, infinite or huge, like any sample.
  ElementType input_type = ElementType::float32;
  ElementType output_type = ElementType::float32;
  ElementType sum_type = ElementType::float32;  ///< float32 or float64.
  bool interpolate = false;                     ///< Only where a sample can be NaN.
  bool is_separable = false;                    ///< Every kernel is.
  bool is_box = false;                          ///< Each is separable or a line, and has equal taps.
  /// The kernel is too large to expand, so only the separable method serves, and reads only its factors.
  bool is_only_factors = false;
  bool taps_on_device = false;  ///< The host never sees their values.
  bool fills_differ = false;    ///< Each kernel brings its own fill value. Only the direct method takes that.
  bool skips_zeros = false;     ///< A zero tap lies outside the window. Only the direct method takes that.
  /// Otherwise transforms keep only the L2 bound, and store each output once. The samples must then be finite
  /// and far from the ends of their range.
  bool is_judged = true;
  Parts parts = Parts::real;
  Reading reading = Reading::samples;  ///< Only a GPU's direct method takes the others.
  /// The share of a pixel's tolerance that this problem may use, where a result is made of several.
  double tolerance_share = 1;
  Combination combination = {};
};

/// An input or output as solvers see it. Strides are signed bytes.
struct Operand {
  Address address;
  Triple strides{};
  std::int64_t batch_stride = 0;
  std::int64_t round_stride = 0;  ///< Added to that once after each round through the stack.
};

/// The items of a batch go round `count` kernels, so item b has kernel `first + b % count * step`.
struct StackOrder {
  std::int64_t count = 1;
  std::int64_t first = 0;
  std::int64_t step = 1;
};

struct Operands {
  Operand input;  ///< In a bank, its batch stride is 0.
  Operand output;
  std::int64_t batch = 1;  ///< At most the problem's, and a whole number of rounds.
  StackOrder stack = {};
  /// The combination's arrays, with the output's extents. None may overlap the output, since a hard tile is
  /// stored more than once.
  std::array<Operand, most_others> others{};
  Constants constants{};  ///< The rule's.
};

/// One of the operands, with the axes round, stack, z, y and x.
[[nodiscard]] View view_of(const Operand& operand, const Operands& operands, const Triple& extents,
                           ElementType type);

/// Dense C-order data as an operand.
[[nodiscard]] Operand dense_operand(const Address& address, const Triple& extents, ElementType type);

/// Turns `Parts::as_planes` into `Parts::as_pair`, and leaves a real problem as it is.
[[nodiscard]] Problem paired(Problem problem);
[[nodiscard]] Operands paired(Operands operands, Parts parts);

[[nodiscard]] inline bool pads_with_zeros(const Problem& problem) {
  return problem.boundary == Boundary::constant && problem.fill == 0;
}

/// Whether the input's type or the fill value allows NaN or an infinity.
[[nodiscard]] bool may_be_non_finite(const Problem& problem);

/// The index in [0, extent) that a boundary rule reads for `index`, or -1 for the fill value.
[[nodiscard]] std::int64_t fold_index(std::int64_t index, std::int64_t extent, Boundary boundary);

}  // namespace faltung::convolution
