#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"
#include "transform/float/cpu/block_layout.hpp"
#include "transform/float/cpu/butterflies-inl.hpp"
#include "transform/float/cpu/roots.hpp"

namespace faltung::test {
namespace {

std::complex<double> exact_root(std::int64_t power, std::int64_t order) {
  return std::complex<double>(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * power / order));
}

/// On the baseline instruction set, which also covers the sizes that only wider vectors use.
template <int Size>
void expect_dft_of_impulses() {
  namespace baseline = floating::HWY_NAMESPACE;
  for (int impulse = 0; impulse < Size; ++impulse) {
    baseline::Complex<double> x[Size];
    for (int j = 0; j < Size; ++j) {
      x[j] = {baseline::broadcast<double>(j == impulse ? 1 : 0),
              baseline::broadcast<double>(j == impulse ? 2 : 0)};
    }
    baseline::dft(x);
    for (int k = 0; k < Size; ++k) {
      const std::complex<double> value(baseline::hn::GetLane(x[k].re), baseline::hn::GetLane(x[k].im));
      EXPECT_LT(std::abs(value - std::complex(1.0, 2.0) * exact_root(impulse * k, Size)), 1e-15) << Size;
    }
  }
}

TEST(Butterflies, AreTheDiscreteFourierTransform) {
  expect_dft_of_impulses<2>();
  expect_dft_of_impulses<3>();
  expect_dft_of_impulses<4>();
  expect_dft_of_impulses<5>();
  expect_dft_of_impulses<6>();
  expect_dft_of_impulses<8>();
  expect_dft_of_impulses<16>();
}

TEST(Roots, AreRightToTheLastPlaces) {
  for (const std::int64_t order : {1, 2, 3, 45, 4096, 100000}) {
    const floating::Roots roots(order);
    for (std::int64_t power = 0; power < order; ++power) {
      ASSERT_LT(std::abs(roots[power] - exact_root(power, order)), 4e-16) << power << " of " << order;
    }
  }
}

TEST(Radices, MultiplyToTheLength) {
  for (std::int64_t length = 1; length < 5000; ++length) {
    if (!floating::is_smooth(length)) continue;
    std::int64_t product = 1;
    for (const int radix : floating::radices_of(length)) product *= radix;
    EXPECT_EQ(product, length);
  }
}

using Transform = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(Transform);

/// Every radix along every axis, with leaves that hold planes, rows and parts of a row.
TEST_P(Transform, ConvolvesInBlocksOfEveryKind) {
  const Triple blocks[] = {{1, 1, 16},    {1, 1, 48},   {1, 1, 80},    {1, 1, 96},
                           {1, 1, 46080}, {1, 3, 7680}, {1, 360, 64},  {1, 30, 32},
                           {1, 512, 512}, {40, 12, 32}, {3, 120, 144}, {1, 90, 16}};
  for (const Triple& block : blocks) {
    const Triple kernel{std::min<std::int64_t>(block[0], 2), std::min<std::int64_t>(block[1], 2), 3};
    Trial trial({block[0], block[1], block[2] + 5}, kernel);
    const std::vector<double> exact = trial.exact();
    for (const double tolerance : {5e-7, 2e-15}) {
      const std::vector<double> result =
          trial.run("fft", {{"block_z", block[0]}, {"block_y", block[1]}, {"block_x", block[2]}});
      double error = 0;
      double norm = 0;
      for (std::size_t index = 0; index < exact.size(); ++index) {
        error += std::pow(result[index] - exact[index], 2);
        norm += std::pow(exact[index], 2);
      }
      EXPECT_LT(std::sqrt(error / norm), tolerance) << testing::PrintToString(block);
      trial.use_float64();
    }
  }
}

}  // namespace
}  // namespace faltung::test
