#include "ops/exact/reduction.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "ops/exact/range.hpp"

namespace faltung::exact {
namespace {

constexpr std::int64_t most_limbs = longest_line / 4;

bool wraps(ExactMode mode) { return mode == ExactMode::cyclic || mode == ExactMode::negacyclic; }

bool holds(std::span<const std::int64_t> outer, std::span<const std::int64_t> inner) {
  return std::ranges::equal(outer, inner, std::greater_equal());
}

std::int64_t output_extent(ExactMode mode, std::int64_t a, std::int64_t b) {
  if (mode != ExactMode::full && mode != ExactMode::valid) return a;
  if (a == 0 || b == 0) return 0;
  return mode == ExactMode::full ? a + b - 1 : std::abs(a - b) + 1;
}

bool is_too_long(const Problem& problem) {
  std::int64_t room = longest_line;
  for (std::size_t axis = 0; axis < problem.output.size(); ++axis) {
    const auto [a, b] = std::pair(problem.a.extents.at(axis), problem.b.extents.at(axis));
    if (a > longest_line || b > longest_line) return true;
    room /= a + b - 1;
  }
  return room == 0;
}

void require_integers(std::string_view role, const ConstView& view) {
  if (!is_integer(view.type()) && view.type() != ElementType::boolean) {
    reject("{} is {}, but exact convolution takes integers or bool; convert it, or use convolve", role,
           faltung::name_of(view.type()));
  }
}

void require_shapes(const Shape& a, const Shape& b, ExactMode mode, bool has_empty_operand) {
  if (a.size() != b.size() || a.empty() || a.size() > 3) {
    reject("a has {} axes and b has {}; exact convolution takes the same number in both, from 1 to 3",
           a.size(), b.size());
  }
  if (wraps(mode) && a != b) {
    reject("a is {} and b is {}, but mode {} takes equal shapes; pad the smaller with zeros", to_string(a),
           to_string(b), name_of(mode));
  }
  if (mode == ExactMode::valid && !has_empty_operand && !holds(a, b) && !holds(b, a)) {
    reject(
        "a is {} and b is {}, but mode valid needs one to be at least as large as the other along every axis",
        to_string(a), to_string(b));
  }
}

Operand operand_of(ElementType type, std::optional<std::uint64_t> modulus) {
  Range range = range_of(type);
  if (modulus) range = {range.may_be_negative ? *modulus - 1 : std::min(range.largest, *modulus - 1), false};
  return {.type = type == ElementType::boolean ? ElementType::uint8 : type,
          .largest = range.largest,
          .may_be_negative = range.may_be_negative};
}

/// Axes of one term in both operands are left out, so that a column is treated as a row.
void set_extents(Problem& problem, const Shape& a, const Shape& b) {
  std::size_t next = problem.output.size();
  for (std::size_t axis = a.size(); axis-- > 0;) {
    if (a[axis] == 1 && b[axis] == 1) continue;
    problem.a.extents.at(--next) = a[axis];
    problem.b.extents.at(next) = b[axis];
  }
}

void require_limbs(std::string_view role, const ConstView& view) {
  if (view.type() != ElementType::uint64 || view.rank() != 1) {
    reject("the limbs of {} are {} {}; expected one line of uint64", role, to_string(view.shape()),
           faltung::name_of(view.type()));
  }
  if (view.size() > most_limbs)
    reject("{} has {} limbs, over the limit of 2^28; multiply it in parts", role, view.size());
}

}  // namespace

bool place_output(Problem& problem) {
  const Triple& a = problem.a.extents;
  const Triple& b = problem.b.extents;
  if (is_too_long(problem) || (wraps(problem.mode) && a != b)) return false;
  if (problem.mode == ExactMode::valid && !holds(a, b) && !holds(b, a)) return false;
  if (wraps(problem.mode)) problem.wrap = problem.mode == ExactMode::cyclic ? Wrap::cyclic : Wrap::negacyclic;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    problem.output.at(axis) = output_extent(problem.mode, a.at(axis), b.at(axis));
    if (problem.mode == ExactMode::same) problem.start.at(axis) = b.at(axis) / 2;
    if (problem.mode == ExactMode::valid) problem.start.at(axis) = std::min(a.at(axis), b.at(axis)) - 1;
  }
  return true;
}

Reduction reduce(const ConstView& a, const ConstView& b, const ExactOptions& options) {
  require_integers("a", a);
  require_integers("b", b);
  const bool has_empty_operand = a.size() == 0 || b.size() == 0;
  require_shapes(a.shape(), b.shape(), options.mode, has_empty_operand);
  if (options.modulus && *options.modulus < 2)
    reject("the modulus is {}; it must be at least 2", *options.modulus);

  Problem problem{.a = operand_of(a.type(), options.modulus),
                  .b = operand_of(b.type(), options.modulus),
                  .result = options.modulus ? Result::residues : Result::integers,
                  .modulus = options.modulus.value_or(0),
                  .mode = options.mode};
  if (!has_empty_operand) set_extents(problem, a.shape(), b.shape());
  if (!place_output(problem)) {
    reject("the full convolution of {} with {} has more terms than the limit of 2^30; convolve it in parts",
           to_string(a.shape()), to_string(b.shape()));
  }
  Shape output(a.rank());
  std::ranges::transform(a.shape(), b.shape(), output.begin(), [&](std::int64_t first, std::int64_t second) {
    return output_extent(options.mode, first, second);
  });
  const ElementType output_type = options.modulus ? ElementType::uint64 : ElementType::int64;
  return {a.shape(), b.shape(), output, a.type(), b.type(), output_type, has_empty_operand, problem};
}

Reduction reduce_product(const ConstView& a, const ConstView& b) {
  require_limbs("a", a);
  require_limbs("b", b);
  const bool has_empty_operand = a.size() == 0 || b.size() == 0;
  const Operand digits = operand_of(ElementType::uint32, std::nullopt);
  Problem problem{.a = digits, .b = digits, .result = Result::limbs};
  problem.a.extents[2] = has_empty_operand ? 2 : 2 * std::max(a.size(), b.size());
  problem.b.extents[2] = has_empty_operand ? 2 : 2 * std::min(a.size(), b.size());
  problem.output = full_extents(problem);
  return {a.shape(), b.shape(), {a.size() + b.size()}, a.type(),
          b.type(),  a.type(),  has_empty_operand,     problem};
}

std::string_view name_of(ExactMode mode) {
  constexpr std::array names{"full", "same", "valid", "cyclic", "negacyclic"};
  return names.at(static_cast<std::size_t>(mode));
}

}  // namespace faltung::exact
