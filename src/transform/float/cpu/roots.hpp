#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace faltung::floating {

/// The powers of exp(-2 pi i / order), each the product of two entries from tables of about sqrt(order).
class Roots {
 public:
  explicit Roots(std::int64_t order);

  /// For a power in [0, order).
  [[nodiscard]] std::complex<double> operator[](std::int64_t power) const {
    const std::complex<double> coarse = coarse_[power >> fine_bits_];
    const std::complex<double> fine = fine_[power & (std::ssize(fine_) - 1)];
    return {coarse.real() * fine.real() - coarse.imag() * fine.imag(),
            coarse.real() * fine.imag() + coarse.imag() * fine.real()};
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_;
};

}  // namespace faltung::floating
