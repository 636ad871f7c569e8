/// What any Fourier transform obeys, without the oracle, and the suite for the sanitizers.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "conformance/fft_target.hpp"

namespace faltung::test {
namespace {

using reference::complex_tensor_of;
using reference::ComplexTensor;
using Complex = std::complex<float>;

FALTUNG_FFT_SUITE(FftLaws, fft_targets());

/// exp(-2 pi i (row y / 6 + column x / 10)) at each y and x.
ComplexTensor plane_wave(int row, int column) {
  ComplexTensor wave{{6, 10}, {}};
  for (int y = 0; y < 6; ++y) {
    for (int x = 0; x < 10; ++x)
      wave.values.push_back(std::polar(1.0, -2 * std::numbers::pi * (row * y / 6.0 + column * x / 10.0)));
  }
  return wave;
}

double energy_of(const ConstView& view) {
  const auto values = complex_tensor_of(view).values;
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                               [](std::complex<double> value) { return std::norm(value); });
}

TEST_P(FftLaws, ImpulseGivesAPlaneWave) {
  std::vector<Complex> impulse(60);
  impulse[2 * 10 + 3] = 1;
  EXPECT_TRUE(is_accurate(result_of(ConstView(impulse.data(), {6, 10})), plane_wave(2, 3)));
}

TEST_P(FftLaws, Linearity) {
  const Array first = random_array(complex64, {6, 10}, 1);
  const Array second = random_array(complex64, {6, 10}, 2);
  const Array mixture = copy_to(first);
  ComplexTensor expected = complex_tensor_of(result_of(first));
  const Array other = result_of(second);
  constexpr Complex weight{0, -2};
  for (int index = 0; index < 60; ++index) {
    mixture.data<Complex>()[index] += weight * second.data<Complex>()[index];
    expected.values[index] += weight * other.data<Complex>()[index];
  }
  EXPECT_TRUE(is_accurate(result_of(mixture), expected));
}

TEST_P(FftLaws, ShiftTurnsThePhase) {
  const Array samples = random_array(complex64, {6, 10});
  ComplexTensor expected = complex_tensor_of(result_of(samples));
  std::ranges::transform(expected.values, plane_wave(1, 0).values, expected.values.begin(),
                         std::multiplies{});
  std::rotate(samples.data<Complex>(), samples.data<Complex>() + 50, samples.data<Complex>() + 60);
  EXPECT_TRUE(is_accurate(result_of(samples), expected));
}

TEST_P(FftLaws, OrthoKeepsTheEnergy) {
  const Array samples = random_array(complex64, {6, 10});
  EXPECT_NEAR(energy_of(result_of(samples, {.norm = Norm::ortho})) / energy_of(samples), 1, 3e-6);
}

TEST_P(FftLaws, InverseUndoesForward) {
  for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    for (const bool real : {false, true}) {
      const Array samples = random_array(real ? float32 : complex64, {6, 10});
      const Array spectrum = result_of(samples, {.real = real, .norm = norm});
      EXPECT_TRUE(is_accurate(result_of(spectrum, {.inverse = true, .real = real, .norm = norm}),
                              complex_tensor_of(samples)));
    }
  }
}

TEST_P(FftLaws, ALineIsUntouchedByNanOrHugeValuesInItsNeighbours) {
  for (const std::int64_t length : {10, 17}) {
    for (const FftOptions& kind : every_kind({.axes = {1}})) {
      const FftCase given({6, length}, kind);
      const ComplexTensor clean = complex_tensor_of(result_of(given.input, given.options));
      const auto line = [&](int row) {
        return reinterpret_cast<float*>(given.input.data() + row * given.input.strides()[0]);
      };
      line(1)[2] = NAN;
      line(4)[2] = 1e30F;
      const ComplexTensor out = complex_tensor_of(result_of(given.input, given.options));
      const std::int64_t width = out.shape[1];
      for (std::int64_t index = 0; index < 6 * width; ++index) {
        if (index / width == 1 || index / width == 4) continue;
        ASSERT_EQ(out.values[index], clean.values[index]) << "at " << index << " for length " << length;
      }
      EXPECT_TRUE(std::isnan(std::norm(out.values[width])));
    }
  }
}

/// Dense arrays fill their allocations, so Oclgrind and compute-sanitizer see any access past an edge.
FALTUNG_FFT_SUITE(FftSanitized, native_targets());

TEST_P(FftSanitized, RowsAndColumnsOfEveryKind) {
  for (const FftOptions& options : every_kind()) expect_reference(FftCase({6, 10}, options));
}

TEST_P(FftSanitized, ExchangesBetweenThreads) {
  expect_reference(FftCase({3, 512}, {.axes = {1}}));
  expect_reference(FftCase({143, 5}, {.inverse = true, .axes = {0}}));
  for (const bool inverse : {false, true})
    expect_reference(FftCase({3, 256}, {.inverse = inverse, .real = true, .axes = {1}}));
}

TEST_P(FftSanitized, PrimeLength) {
  for (const FftOptions& options : every_kind({.axes = {1}})) expect_reference(FftCase({3, 17}, options));
}

TEST_P(FftSanitized, PaddedBytesInAReversedView) {
  expect_reference(random_array(uint8, {4, 13}), {.shape = {6, 10}},
                   {"reversed and stepped", false, {.reversed = true}, {.step = 2}});
}

}  // namespace
}  // namespace faltung::test
