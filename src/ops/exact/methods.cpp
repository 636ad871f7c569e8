#include <array>
#include <bit>

#include "ops/exact/known_answer.hpp"
#include "ops/exact/range.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung::exact {
namespace {

constexpr auto methods = std::to_array<Planner::Method>({
    {"gmp", cpu::solver<"gmp">, nullptr},  // Only for products, and so the first.
    {"direct", cpu::solver<"direct">, gpu::solver<"direct">},
    {"ntt", cpu::solver<"ntt">, gpu::solver<"ntt">},
    {"galois", cpu::solver<"galois">, gpu::solver<"galois">},
    {"nussbaumer", cpu::solver<"nussbaumer">, gpu::solver<"nussbaumer">},
});

std::string kind_of(const Problem& problem) {
  if (problem.result == Result::limbs) return "product";
  return fmt::format("exact {} of {} and {}{}", name_of(problem.mode), faltung::name_of(problem.a.type),
                     faltung::name_of(problem.b.type),
                     problem.result == Result::residues ? fmt::format(" modulo {}", problem.modulus) : "");
}

/// The sizes are each operand's extents and the bits of its largest magnitude.
Signature signature(const Problem& problem) {
  Signature signature{kind_of(problem), {}};
  for (const Operand& operand : {problem.a, problem.b}) {
    signature.sizes.insert(signature.sizes.end(), operand.extents.begin(), operand.extents.end());
    signature.sizes.push_back(static_cast<std::int64_t>(std::bit_width(operand.largest)));
  }
  return signature;
}

std::optional<Problem> resized(Problem problem, std::span<const std::int64_t> sizes) {
  for (Operand* operand : {&problem.a, &problem.b}) {
    std::ranges::copy(sizes.first(3), operand->extents.begin());
    const std::int64_t bits = sizes[3];
    sizes = sizes.subspan(4);
    const Triple& extents = operand->extents;
    if (bits > 8 * size_of(operand->type) && problem.result == Result::integers) return std::nullopt;
    if (problem.result == Result::limbs && extents != Triple{1, 1, extents[2] / 2 * 2}) return std::nullopt;
    if (problem.result == Result::integers &&
        bits != static_cast<std::int64_t>(std::bit_width(operand->largest)))
      operand->largest = std::min(~std::uint64_t{0} >> (64 - bits), range_of(operand->type).largest);
  }
  return place_output(problem) ? std::optional(problem) : std::nullopt;
}

std::vector<double> time(std::span<const Candidate> candidates, const Problem& problem,
                         const Device& device) {
  const Buffer a = random_buffer(device, problem.a.type, volume(problem.a.extents));
  const Buffer b = random_buffer(device, problem.b.type, volume(problem.b.extents));
  const Buffer out =
      allocate_on(device, problem.result == Result::limbs ? a.bytes + b.bytes : 8 * volume(problem.output));
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return [&, executor = std::shared_ptr(product_planner.build(candidate, problem, device))] {
      executor->hold(b.address, {});
      static_cast<void>(executor->run(a.address, out.address, {}));
    };
  });
}

KernelFamily family(const Problem& problem) {
  if (problem.result == Result::limbs) return product_family;
  return problem.result == Result::residues ? residue_family : integer_family;
}

}  // namespace

const Planner planner{std::span(methods).subspan(1), signature, resized, time, nullptr, nullptr, family};
const Planner product_planner{methods, signature, resized, time, nullptr, nullptr, family};

}  // namespace faltung::exact
