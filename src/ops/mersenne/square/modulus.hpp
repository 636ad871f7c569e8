#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace faltung::mersenne {

/// Arithmetic modulo 2^p - 1 on the host. Residues are below the modulus and not negative.
class Modulus {
 public:
  explicit Modulus(std::int64_t exponent) : exponent_(exponent) {}

  [[nodiscard]] std::int64_t exponent() const { return exponent_; }
  [[nodiscard]] mpz_class value() const;
  /// Of a residue in a file.
  [[nodiscard]] std::int64_t bytes() const { return (exponent_ + 7) / 8; }

  /// Of any value that is not negative.
  void reduce(mpz_class& value) const;
  /// Times 2^bits, which may be negative.
  [[nodiscard]] mpz_class rotated(mpz_class residue, std::int64_t bits) const;
  /// The low 64 bits of `rotated(residue, -shift)`, without the copy.
  [[nodiscard]] std::uint64_t unshifted_res64(const mpz_class& residue, std::int64_t shift) const;
  /// What a shift becomes after so many squarings.
  [[nodiscard]] std::int64_t shift_after(std::int64_t shift, std::int64_t squarings) const;

  /// Little-endian, padded to `bytes()`.
  [[nodiscard]] std::string to_bytes(const mpz_class& residue) const;

 private:
  std::int64_t exponent_;
};

/// Little-endian, and not reduced.
[[nodiscard]] mpz_class from_bytes(std::string_view bytes);

[[nodiscard]] inline std::uint64_t res64_of(const mpz_class& residue) {
  return mpz_getlimbn(residue.get_mpz_t(), 0);
}

}  // namespace faltung::mersenne
