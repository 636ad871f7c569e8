/// NumPy's meanings of kinds, norms, axes, shapes and types, against the oracle.

#include "conformance/fft_target.hpp"

namespace faltung::test {
namespace {

FALTUNG_FFT_SUITE(FftMeanings, fft_targets());

TEST_P(FftMeanings, EveryKindUnderEveryNorm) {
  for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    for (const FftOptions& options : every_kind({.norm = norm})) expect_reference(FftCase({6, 10}, options));
  }
}

TEST_P(FftMeanings, Float64) {
  for (const FftOptions& options : every_kind({.axes = {1}, .norm = Norm::ortho}))
    expect_reference(FftCase({6, 10}, options, float64));
}

TEST_P(FftMeanings, AnyAxesInAnyOrderWithTheRestAsABatch) {
  for (const std::vector<int>& axes : {std::vector<int>{}, {-1}, {1}, {0}, {0, 2}, {2, 1}, {-2, -3, -1}}) {
    for (const FftOptions& options : every_kind({.axes = axes}))
      expect_reference(FftCase({6, 6, 10}, options));
  }
}

TEST_P(FftMeanings, BatchAxesThatCannotBeMerged) {
  for (const FftOptions& options : every_kind({.axes = {2, 4}}))
    expect_reference(FftCase({2, 3, 6, 2, 10}, options), {"sub-views", false, {.margin = 1}, {.margin = 1}});
}

TEST_P(FftMeanings, AxesOfOneSample) {
  for (const Shape& shape : {Shape{1, 10}, {6, 1, 10}, {6, 1}}) {
    for (const FftOptions& options : every_kind()) expect_reference(FftCase(shape, options));
  }
}

TEST_P(FftMeanings, ShapeCutsAndPads) {
  for (const Shape& given : {Shape{8, 13}, {4, 3}, {9, 4}, {2, 17}}) {
    for (const FftOptions& options : every_kind({.shape = {6, 10}})) {
      const Array input = random_array(options.real && !options.inverse ? float32 : complex64, given);
      expect_reference(input, options, {"sub-views", false, {.margin = 1}, {.margin = 2}});
      expect_reference(input, options, {"on the host", true});
    }
  }
}

TEST_P(FftMeanings, ShapeNamesTheLastAxesAndMinusOneKeepsALength) {
  const Array input = random_array(complex64, {2, 6, 7});
  expect_reference(input, {.shape = {-1, 10}});
  expect_reference(input, {.axes = {2, 1}, .shape = {10, -1}});
  EXPECT_EQ(result_of(input, {.shape = {10}}).shape(), (Shape{2, 6, 10}));
}

TEST_P(FftMeanings, RealInverseIsEvenByDefault) {
  const Array spectrum = random_array(complex64, {6, 6});
  EXPECT_EQ(result_of(spectrum, {.inverse = true, .real = true}).shape(), (Shape{6, 10}));
  expect_reference(spectrum, {.inverse = true, .real = true});
}

TEST_P(FftMeanings, InputOfAnyTypeSetsThePrecision) {
  for (const auto& [type, result] :
       {std::pair(uint8, complex64), {float32, complex64}, {int32, complex128}}) {
    const Array input = random_array(type, {6, 10});
    expect_reference(input, {.axes = {1}});
    expect_reference(input, {.real = true, .axes = {1}}, {"on the host", true});
    if (IsSkipped()) return;
    EXPECT_EQ(result_of(input, {.axes = {1}}).type(), result);
  }
  expect_reference(random_array(float32, {6, 6}), {.inverse = true, .real = true});
}

TEST_P(FftMeanings, EmptyBatchGivesAnEmptyResult) {
  const Array out = result_of(Array(float32, {0, 10}), {.real = true, .axes = {1}});
  EXPECT_EQ(out.shape(), (Shape{0, 6}));
  EXPECT_EQ(out.type(), complex64);
}

TEST_P(FftMeanings, EmptyInputPadsToZeros) {
  for (const bool on_host : {false, true})
    expect_reference(Array(complex64, {6, 0}), {.shape = {10}}, {"with margins", on_host, {.margin = 1}});
}

}  // namespace
}  // namespace faltung::test
