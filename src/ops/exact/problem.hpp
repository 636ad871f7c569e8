#pragma once

#include <cstdint>
#include <span>

#include "core/triple.hpp"
#include "faltung/exact.hpp"

namespace faltung::exact {

/// The most that `full_length` may be.
constexpr std::int64_t longest_line = std::int64_t{1} << 30;

enum class Wrap { none, cyclic, negacyclic };

enum class Result {
  integers,  ///< int64.
  residues,  ///< uint64 below the modulus. Terms count as their residues from 0 up.
  /// The operands are lines of an even number of uint32, the digits of two magnitudes. The result is their
  /// product, in half as many uint64 as they have digits together.
  limbs,
};

/// Dense in C order.
struct Operand {
  Triple extents{1, 1, 1};
  ElementType type = ElementType::int64;  ///< Any integer type, but not bool.
  std::uint64_t largest = 0;              ///< No term's magnitude is greater.
  bool may_be_negative = false;           ///< Never for residues.
};

/// An exact convolution of operands that are not empty.
struct Problem {
  Operand a;
  Operand b;
  Triple start{};  ///< Of the output within the full convolution.
  Triple output{1, 1, 1};
  Wrap wrap = Wrap::none;  ///< With one, both operands and the output have the same extents.
  Result result = Result::integers;
  std::uint64_t modulus = 0;
  ExactMode mode = ExactMode::full;  ///< What placed the output, so that it can be placed for other extents.
  /// With one, only a transform as long as the operands and with this wrap of its own will do.
  Wrap natural_wrap = Wrap::none;
};

/// A line that wraps needs neither padding nor folding if a transform has its length: one of the odd factors
/// times a power of two. Other problems stay as they are.
[[nodiscard]] Problem with_natural_wrap(Problem problem, std::span<const std::int64_t> odd_factors);

[[nodiscard]] inline bool has_smaller_a(const Problem& problem) {
  return volume(problem.a.extents) < volume(problem.b.extents);
}

/// Of the full convolution. With both operands laid out at these pitches it is one of two lines.
[[nodiscard]] Triple full_extents(const Problem& problem);
[[nodiscard]] inline std::int64_t full_length(const Problem& problem) {
  return volume(full_extents(problem));
}

/// Where a point lies in such a line.
[[nodiscard]] std::int64_t place_of(const Triple& point, const Problem& problem);

/// The places from the first point of a box to its last.
[[nodiscard]] std::int64_t span_of(const Triple& extents, const Problem& problem);

/// The shortest cyclic convolution of those lines that holds both and leaves the wanted sums as they are.
[[nodiscard]] std::int64_t least_cyclic_length(const Problem& problem);

[[nodiscard]] bool may_be_negative(const Problem& problem);

/// Whether no two possible sums have the same residues, for coprime moduli. Sums then lie from 0 up to their
/// product P or, if they may be negative, from -(P - 1) / 2 to (P - 1) / 2. The problem's own modulus is
/// enough.
[[nodiscard]] bool is_determined_by(std::span<const std::uint64_t> moduli, const Problem& problem);

/// Of the largest possible magnitude of a sum.
[[nodiscard]] int bound_bits(const Problem& problem);

}  // namespace faltung::exact
