#pragma once

#include <cstdint>

#include "transform/field/modular.hpp"
#include "transform/field/primes.hpp"

namespace faltung::field {

/// A residue that is ready for Shoup's product, for a modulus below 2^31.
struct Factor {
  std::uint32_t value = 0;
  std::uint32_t quotient = 0;  ///< Of value 2^32 by the modulus.

  [[nodiscard]] static constexpr Factor of(std::uint64_t value, std::uint64_t modulus) {
    return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>((value << 32) / modulus)};
  }

  /// From 0 up to the modulus.
  [[nodiscard]] constexpr std::uint32_t times(std::uint32_t x, std::uint32_t modulus) const {
    const std::uint32_t rest =
        x * value - static_cast<std::uint32_t>(std::uint64_t{x} * quotient >> 32) * modulus;
    return rest >= modulus ? rest - modulus : rest;
  }
};

}  // namespace faltung::field
