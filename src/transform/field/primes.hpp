#pragma once

#include <cstdint>
#include <vector>

namespace faltung::field {

/// Below this, sums of four residues fit 32 bits, so reductions can be put off.
constexpr std::uint64_t lazy_limit = std::uint64_t{1} << 30;

/// The largest prime below `limit` that is 1 modulo an even `order`, and so has a root of unity of that
/// order. 0 if there is none.
[[nodiscard]] std::uint64_t largest_prime_for(std::uint64_t order, std::uint64_t limit);

/// The largest `count` such primes, descending, or as many as there are.
[[nodiscard]] std::vector<std::uint64_t> primes_for(std::uint64_t order, std::uint64_t limit = 2 * lazy_limit,
                                                    std::size_t count = 8);

}  // namespace faltung::field
