/// Strided, misaligned and overlapping views, and what a plan promises over several runs.

#include <future>
#include <sstream>

#include "conformance/fft_target.hpp"
#include "support/environment.hpp"

namespace faltung::test {
namespace {

FALTUNG_FFT_SUITE(FftViews, fft_targets());

TEST_P(FftViews, AnyStridesOnTheHostOrTheDevice) {
  for (const Placement& placement : placements()) {
    for (const FftOptions& options : every_kind()) expect_reference(FftCase({6, 10}, options), placement);
  }
}

TEST_P(FftViews, FortranOrderOnEitherSide) {
  constexpr Arrangement fortran{.fortran = true};
  for (const Placement& placement : {Placement{"both", false, fortran, fortran},
                                     {"input", false, fortran},
                                     {"output", false, {}, fortran},
                                     {"host input", true, fortran}}) {
    for (const FftOptions& options : every_kind()) expect_reference(FftCase({10, 6}, options), placement);
  }
}

TEST_P(FftViews, MisalignedElements) {
  // Complex numbers that start at an odd float, and on the host elements that start at any byte.
  for (const std::int64_t shift : {4, 1}) {
    const bool on_host = shift == 1;
    const Arrangement shifted{.shift_bytes = shift};
    for (const Placement& placement : {Placement{"input", on_host, shifted},
                                       {"output", on_host, {}, shifted},
                                       {"both", on_host, shifted, shifted}}) {
      for (const FftOptions& options : every_kind()) expect_reference(FftCase({6, 10}, options), placement);
    }
  }
}

TEST_P(FftViews, BroadcastInput) {
  const Array plane = random_array(complex64, {6, 10});
  const Array there = copy_to(plane, device());
  const auto repeated = [](const Array& array) {
    return ConstView(array.address(), complex64, {6, 10}, {80, 0});
  };
  EXPECT_TRUE(is_accurate(fft(repeated(there), on_target()), reference::fourier_transform(repeated(plane))));
}

TEST_P(FftViews, ComplexInPlace) {
  const Array input = random_array(complex64, {6, 10});
  for (const Placement& placement : placements()) {
    const GuardedArray data(input, placement.image, placement.on_host ? "cpu" : device());
    fft(data.view(), data.view(), on_target());
    EXPECT_TRUE(is_accurate(data.elements(), reference::fourier_transform(input))) << placement.name;
    EXPECT_TRUE(data.guards_intact()) << placement.name;
  }
}

TEST_P(FftViews, RealInPlaceInPaddedRows) {
  const Array input = random_array(float32, {6, 10});
  for (const std::string& home : {device(), std::string("cpu")}) {
    const GuardedArray data(complex64, {6, 6}, {.margin = 1}, home);
    const View spectrum = data.view();
    const View samples(spectrum.address(), float32, {6, 10}, {spectrum.strides()[0], 4});
    copy(input, samples);
    fft(samples, spectrum, on_target({.real = true}));
    EXPECT_TRUE(is_accurate(data.elements(), reference::fourier_transform(input, {.real = true})));
    fft(spectrum, samples, on_target({.inverse = true, .real = true}));
    EXPECT_TRUE(is_accurate(samples, reference::complex_tensor_of(input)));
    EXPECT_TRUE(data.guards_intact());
  }
}

TEST_P(FftViews, PartialOverlap) {
  const Array input = random_array(complex64, {6, 10});
  const Array storage(complex64, {7, 10}, device());
  const View first(storage.address(), complex64, {6, 10});
  const auto at = [&](std::int64_t bytes) {
    return Address{storage.memory(), storage.address().base, storage.address().offset + bytes};
  };
  for (const View& out : {View(at(8), complex64, {6, 10}), View(at(400), complex64, {6, 10}, {-80, 8})}) {
    copy(input, first);
    fft(first, out, on_target());
    EXPECT_TRUE(is_accurate(out, reference::fourier_transform(input)));
  }
  // Real samples that are widened over themselves.
  const Array reals = random_array(float32, {6, 10});
  const View narrow(storage.address(), float32, {6, 10});
  copy(reals, narrow);
  fft(narrow, first, on_target());
  EXPECT_TRUE(is_accurate(first, reference::fourier_transform(reals)));
}

FALTUNG_FFT_SUITE(FftPlans, fft_targets());

TEST_P(FftPlans, ServeInputsOfAnyStridesInTurn) {
  FftPlan plan(Array(complex64, {6, 10}, device()), on_target());
  std::uint64_t seed = 2;
  for (const Arrangement& arrangement :
       {Arrangement{}, {.margin = 1}, {.reversed = true}, {.fortran = true}, {}}) {
    const Array input = random_array(complex64, {6, 10}, seed++);
    const GuardedArray source(input, arrangement, device());
    const Array out = plan.run(source.view());
    EXPECT_EQ(out.memory(), source.view().memory());
    EXPECT_TRUE(is_accurate(out, reference::fourier_transform(input)));
  }
}

TEST_P(FftPlans, QueuedRunsTakeEffectInOrderAndNeedNoMoreMemory) {
  const Array input = random_array(complex64, {6, 10});
  const Array data = copy_to(input, device());
  FftPlan plan(data, on_target({.norm = Norm::ortho}));
  plan.run(data, data);
  const std::int64_t scratch = plan.scratch_bytes();
  // Four unitary transforms are the identity.
  for (int run = 1; run < 4; ++run) plan.run(data, data);
  EXPECT_TRUE(is_accurate(data, reference::complex_tensor_of(input)));
  EXPECT_EQ(plan.scratch_bytes(), scratch);
}

TEST_P(FftPlans, TwoThreadsEachGetTheirOwnResult) {
  const auto wrong_results = [&](std::uint64_t seed) {
    const Array input = random_array(complex64, {6, 6}, seed);
    const FftOptions options = on_target({.inverse = true, .real = true});
    const reference::ComplexTensor expected = reference::fourier_transform(input, options);
    FftPlan plan(input, options);
    int wrong = 0;
    for (int run = 0; run < 100; ++run) wrong += is_accurate(plan.run(input), expected) ? 0 : 1;
    return wrong;
  };
  auto first = std::async(std::launch::async, wrong_results, 1);
  auto second = std::async(std::launch::async, wrong_results, 2);
  EXPECT_EQ(first.get(), 0);
  EXPECT_EQ(second.get(), 0);
}

TEST_P(FftPlans, MeasuringLeavesThePatternAloneAndServesBothDirections) {
  const PrivateCache cache;
  const Array input = random_array(complex64, {6, 10});
  const Array data = copy_to(input, device());
  FftPlan plan(data, on_target({.axes = {1}, .effort = Effort::measure}));
  EXPECT_NE(plan.explain().find("measured"), std::string::npos) << plan.explain();
  EXPECT_TRUE(is_accurate(plan.run(data), reference::fourier_transform(input, {.axes = {1}})));
  const FftPlan later(data, on_target({.inverse = true, .axes = {1}}));
  EXPECT_NE(later.explain().find("stored wisdom"), std::string::npos) << later.explain();
}

TEST_P(FftPlans, DescribeThemselves) {
  const FftPlan plan(Array(float32, {6, 10}, device()), on_target({.real = true}));
  EXPECT_TRUE(plan.explain().starts_with(
      "problem: 6 x 10 float32 to 6 x 6 complex64, real forward transform of 6 x 10 along axes 0,1\n"))
      << plan.explain();
  EXPECT_TRUE(plan.explain().ends_with("choice: " + plan.summary() + "\n"));
  std::ostringstream printed;
  printed << plan;
  EXPECT_EQ(printed.str(), plan.summary());
}

TEST_P(FftPlans, AutoStaysWithTheDataAndNeverTakesCufft) {
  const ScopedVariable unset("FALTUNG_DEVICE", nullptr);
  const FftPlan plan(Array(complex64, {6, 10}, device()), {.expected_runs = 1});
  EXPECT_EQ(plan.device(), device());
  EXPECT_EQ(plan.method(), "native");
  const ScopedVariable named("FALTUNG_DEVICE", device().c_str());
  EXPECT_EQ(FftPlan(Array(complex64, {6, 10})).device(), device());
}

}  // namespace
}  // namespace faltung::test
