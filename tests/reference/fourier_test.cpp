/// The Fourier oracle agrees with the definition and with NumPy's conventions.

#include "reference/fourier.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "reference/tensor.hpp"

namespace faltung::reference {
namespace {

using Complex = std::complex<double>;

double error_of(const std::vector<Complex>& known, const Shape& shape, const ComplexTensor& computed) {
  return relative_error(ConstView(known.data(), shape), computed);
}

TEST(FourierReference, AgreesWithTheDefiningSum) {
  for (const std::int64_t length : {1, 2, 3, 12, 64, 97, 2100}) {
    std::vector<Complex> samples;
    std::vector<std::complex<long double>> roots;
    for (std::int64_t j = 0; j < length; ++j) {
      samples.emplace_back(std::sin(j * j + 1), std::cos(3 * j));
      roots.push_back(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * j / length));
    }
    std::vector<Complex> sums;
    for (std::int64_t k = 0; k < length; ++k) {
      std::complex<long double> sum;
      for (std::int64_t j = 0; j < length; ++j)
        sum += std::complex<long double>(samples[j]) * roots[j * k % length];
      sums.emplace_back(sum);
    }
    EXPECT_LT(error_of(sums, {length}, fourier_transform(ConstView(samples.data(), {length}))), 5e-17)
        << length;
    EXPECT_LT(
        error_of(samples, {length}, fourier_transform(ConstView(sums.data(), {length}), {.inverse = true})),
        2e-16);
  }
}

TEST(FourierReference, FollowsNumPysConventions) {
  const Array image = array_of({{2, 3}, {1, 2, 4, 8, 16, 32}});
  EXPECT_LT(error_of({63, {-27, -18}, 27, -49, {21, 14}, -21}, {2, 3},
                     fourier_transform(image, {.real = true, .shape = {-1, 4}})),
            1e-16);
  EXPECT_LT(error_of({4.5, 9, 18, -3.5, -7, -14}, {2, 3},
                     fourier_transform(image, {.axes = {0}, .norm = Norm::forward})),
            1e-16);
  EXPECT_LT(error_of({1, 8}, {2, 1}, fourier_transform(image, {.shape = {1}, .norm = Norm::ortho})), 1e-16);
  const std::vector<Complex> half{{1, 5}, {2, 3}, {4, 7}};
  EXPECT_LT(error_of({4.5, -4.5, 0.5, 1.5}, {4},
                     fourier_transform(ConstView(half.data(), {3}),
                                       {.inverse = true, .real = true, .norm = Norm::ortho})),
            1e-16);
}

TEST(FourierReference, ErrorNoticesEachKindOfFault) {
  const ComplexTensor expected{{2}, {3, {0, 4}}};
  EXPECT_EQ(error_of({3, {0, 4}}, {2}, expected), 0);
  EXPECT_DOUBLE_EQ(error_of({3, {0, 5}}, {2}, expected), 0.2);
  EXPECT_EQ(error_of({3, {0, 4}}, {1, 2}, expected), INFINITY);
  EXPECT_EQ(error_of({NAN, {0, 4}}, {2}, expected), INFINITY);
}

}  // namespace
}  // namespace faltung::reference
