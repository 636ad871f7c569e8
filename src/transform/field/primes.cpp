#include "transform/field/primes.hpp"

#include "transform/field/modular.hpp"

namespace faltung::field {

std::uint64_t largest_prime_for(std::uint64_t order, std::uint64_t limit) {
  for (std::uint64_t factor = (limit - 2) / order; factor > 0; --factor) {
    const std::uint64_t candidate = factor * order + 1;
    if (is_prime(candidate)) return candidate;
  }
  return 0;
}

std::vector<std::uint64_t> primes_for(std::uint64_t order, std::uint64_t limit, std::size_t count) {
  std::vector<std::uint64_t> primes;
  while (primes.size() < count && (limit = largest_prime_for(order, limit)) != 0) primes.push_back(limit);
  return primes;
}

}  // namespace faltung::field
