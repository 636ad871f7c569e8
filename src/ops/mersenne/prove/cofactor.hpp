#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <string>
#include <vector>

namespace faltung::mersenne {

/// Of all known factors together.
constexpr std::size_t most_factor_digits = 50'000;

/// 2^p - 1 over its known factors, of which there may be none.
struct Cofactor {
  std::int64_t exponent = 0;
  std::vector<std::string> factors = {};
  mpz_class product = 1;

  /// As in "M11/23".
  [[nodiscard]] std::string name() const;
};

/// Refuses a bad exponent, and factors that are not decimal, do not divide or leave nothing.
[[nodiscard]] Cofactor make_cofactor(std::int64_t exponent, const std::vector<std::string>& factors);

/// 3^(2^p - 2), from the residue of p squarings.
[[nodiscard]] mpz_class fermat_residue(mpz_class last, std::int64_t exponent);

class Session;

[[nodiscard]] bool is_probable_prime(Session& session, const Cofactor& cofactor, const mpz_class& fermat);

}  // namespace faltung::mersenne
