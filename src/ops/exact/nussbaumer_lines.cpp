#include "ops/exact/nussbaumer_lines.hpp"

#include <algorithm>

#include "transform/field/nussbaumer/split.hpp"

namespace faltung::exact {

NussbaumerLines::NussbaumerLines(const Problem& problem)
    : bits(std::max(ceil_log2(least_cyclic_length(problem)), field::nussbaumer::least_cyclic_bits)) {
  if (problem.result == Result::residues && problem.modulus % 2 == 1 && problem.modulus <= field::mersenne_31)
    moduli.push_back(problem.modulus);
  for (std::uint64_t candidate = field::mersenne_31; !is_determined_by(moduli, problem); candidate -= 2)
    if (field::is_prime(candidate)) moduli.push_back(candidate);
}

}  // namespace faltung::exact
