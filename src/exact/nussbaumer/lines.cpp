#include "exact/nussbaumer/lines.hpp"

#include <algorithm>

#include "ntt/nussbaumer/split.hpp"

namespace faltung::exact {

NussbaumerLines::NussbaumerLines(const Problem& problem)
    : bits(std::max(ceil_log2(least_cyclic_length(problem)), ntt::nussbaumer::least_cyclic_bits)) {
  if (problem.result == Result::residues && problem.modulus % 2 == 1 && problem.modulus <= ntt::mersenne_31)
    moduli.push_back(problem.modulus);
  for (std::uint64_t candidate = ntt::mersenne_31; !is_determined_by(moduli, problem); candidate -= 2)
    if (ntt::is_prime(candidate)) moduli.push_back(candidate);
}

}  // namespace faltung::exact
