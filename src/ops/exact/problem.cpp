#include "ops/exact/problem.hpp"

#include <algorithm>
#include <bit>

#include "transform/field/modular.hpp"

namespace faltung::exact {
namespace {

/// Most significant word first, so that arrays compare as numbers.
using Wide = std::array<std::uint64_t, 4>;

/// Saturates.
Wide times(Wide value, std::uint64_t factor) {
  field::Uint128 carry = 0;
  for (auto word = value.rbegin(); word != value.rend(); ++word, carry >>= 64)
    *word = static_cast<std::uint64_t>(carry += field::Uint128{*word} * factor);
  if (carry != 0) value.fill(~std::uint64_t{0});
  return value;
}

Wide largest_sum(const Problem& problem) {
  Wide bound = times({0, 0, 0, problem.a.largest}, problem.b.largest);
  for (std::size_t axis = 0; axis < problem.output.size(); ++axis)
    bound = times(bound, std::min(problem.a.extents.at(axis), problem.b.extents.at(axis)));
  return bound;
}

}  // namespace

Problem with_natural_wrap(Problem problem, std::span<const std::int64_t> odd_factors) {
  constexpr std::int64_t shortest_row = 128;
  const std::int64_t length = volume(problem.output);
  const std::int64_t row = length & -length;
  if (full_length(problem) == 2 * length - 1 && row >= shortest_row &&
      std::ranges::count(odd_factors, length / row) != 0)
    std::swap(problem.wrap, problem.natural_wrap);
  return problem;
}

Triple full_extents(const Problem& problem) {
  Triple extents{};
  std::ranges::transform(problem.a.extents, problem.b.extents, extents.begin(),
                         [](std::int64_t first, std::int64_t second) { return first + second - 1; });
  return extents;
}

std::int64_t place_of(const Triple& point, const Problem& problem) {
  const Triple full = full_extents(problem);
  return (point[0] * full[1] + point[1]) * full[2] + point[2];
}

std::int64_t span_of(const Triple& extents, const Problem& problem) {
  return place_of(extents, problem) - place_of({1, 1, 1}, problem) + 1;
}

std::int64_t least_cyclic_length(const Problem& problem) {
  if (problem.natural_wrap != Wrap::none) return volume(problem.output);
  if (problem.wrap != Wrap::none) return full_length(problem);
  const std::int64_t first = place_of(problem.start, problem);
  return std::max({span_of(problem.a.extents, problem), span_of(problem.b.extents, problem),
                   first + span_of(problem.output, problem), full_length(problem) - first});
}

bool may_be_negative(const Problem& problem) {
  return problem.a.may_be_negative || problem.b.may_be_negative || problem.wrap == Wrap::negacyclic ||
         problem.natural_wrap == Wrap::negacyclic;
}

bool is_determined_by(std::span<const std::uint64_t> moduli, const Problem& problem) {
  if (problem.result == Result::residues && moduli.size() == 1 && moduli.front() == problem.modulus)
    return true;
  Wide product{0, 0, 0, 1};
  for (const std::uint64_t modulus : moduli) product = times(product, modulus);
  return !moduli.empty() && product > times(largest_sum(problem), may_be_negative(problem) ? 2 : 1);
}

int bound_bits(const Problem& problem) {
  int bits = 0;
  for (const std::uint64_t word : largest_sum(problem))
    bits += bits > 0 ? 64 : static_cast<int>(std::bit_width(word));
  return bits;
}

}  // namespace faltung::exact
