#include "ops/exact/gpu/operand.hpp"

#include "core/element_traits.hpp"

namespace faltung::exact::gpu {

Source Source::of(const Operand& operand, const Problem& problem, const Address& terms) {
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  const Triple& extents = operand.extents;
  const Triple full = full_extents(problem);
  // No term reaches a modulus that is larger than its type.
  const bool is_word = size_of(operand.type) == 4 && !is_signed_integer(operand.type);
  const bool reduces = problem.result == Result::residues && !(is_word && problem.modulus >> 32 != 0);
  return {.offset = terms.offset,
          .modulus = reduces ? problem.modulus : 0,
          .term_bytes = narrow(size_of(operand.type)),
          .is_signed = is_signed_integer(operand.type) ? 1 : 0,
          .depth = narrow(extents[0]),
          .height = narrow(extents[1]),
          .width = narrow(extents[2]),
          .full_height = narrow(full[1]),
          .full_width = narrow(full[2]),
          .is_line = extents[0] * extents[1] == 1 ? 1 : 0};
}

Modulus Modulus::of(std::uint64_t modulus) {
  const field::Ring ring{modulus};
  return {field::field_of(modulus),
          {field::montgomery_form(ring, 1), field::montgomery_form(ring, std::uint64_t{1} << 32)}};
}

}  // namespace faltung::exact::gpu
