#pragma once

#include <complex>
#include <memory>
#include <string>
#include <vector>

#include "ops/fft/solver.hpp"

namespace faltung::test {

enum class Arrangement { dense, fortran, spread, backwards };

constexpr fourier::Kind every_kind[] = {fourier::Kind::forward, fourier::Kind::inverse,
                                        fourier::Kind::real_forward, fourier::Kind::real_inverse};

/// Random numbers in an arrangement. They are exact in float32, and depend on the shape and arrangement
/// alone.
class RandomArray {
 public:
  RandomArray(const Shape& shape, ElementType real_type, bool is_complex, Arrangement arrangement);

  [[nodiscard]] const View& view() const { return view_; }

  /// All its memory, gaps included.
  [[nodiscard]] std::vector<std::byte> bytes() const;

  /// Sets one part of the element with a number in C order.
  void set(std::int64_t element, int part, double value);

 private:
  std::int64_t reals_;
  ElementType real_type_;
  std::unique_ptr<std::byte[]> memory_;
  View view_;
};

/// A problem for the CPU's solver with its arrays.
struct FourierTrial {
  explicit FourierTrial(fourier::Problem given, Arrangement of_input = Arrangement::dense,
                        Arrangement of_output = Arrangement::dense);

  /// Builds the solver and runs it from `input` into `target`.
  void run(const View& target) const;

  /// Runs into `output` and gives its values in C order.
  [[nodiscard]] std::vector<std::complex<double>> result() const;

  fourier::Problem problem;
  RandomArray input;
  RandomArray output;
};

[[nodiscard]] std::string describe(const fourier::Problem& problem);

/// Compares every kind in both precisions with the reference. Complex ones also run in place.
void expect_accurate(const Shape& shape, const std::vector<int>& axes,
                     Arrangement of_input = Arrangement::dense, Arrangement of_output = Arrangement::dense);

}  // namespace faltung::test
