#pragma once

// A residue modulo 2^p - 1 as N signed digits. Digit j starts at bit ceil(p j / N), and has at most 48 bits.

#include <gmpxx.h>

#include <cstdint>
#include <span>
#include <vector>

namespace faltung::mersenne {

/// Of a value from 0 to 2^p - 1. A digit of w bits lies from -2^(w - 1) to 2^(w - 1).
[[nodiscard]] std::vector<std::int64_t> balanced_digits(const mpz_class& value, std::int64_t exponent,
                                                        std::int64_t length);

/// From 0 to 2^p - 2. The digits need not be balanced.
[[nodiscard]] mpz_class residue_of_digits(std::span<const std::int64_t> digits, std::int64_t exponent);

}  // namespace faltung::mersenne
