/// The fft method's second try in float64, which only kernels far too large for an oracle get by themselves.

#include "conformance/complex_values.hpp"
#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"
#include "ops/convolve/gpu/fft_retry.hpp"
#include "ops/convolve/taps.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

struct Retry : testing::TestWithParam<std::string> {};

TEST_P(Retry, KeepsTheRulesOnCleanAndHardDataInTurn) {
  const Accelerator& device = as_accelerator(find_device(GetParam()));
  if (!device.info.has_float64) GTEST_SKIP() << "the device has no float64";
  const Shape shape{70, 90};
  const Array kernel = kernel_named("bell", {21, 33});
  const ConvolutionOptions options{.mode = Mode::full};
  const Reduction reduction = reduce(Array(float32, shape), kernel, options);
  const gpu::FftPasses passes(reduction.problem,
                              {{"depth", 1}, {"height", 64}, {"width", 64}, {"planes", 0}, {"values", 16}},
                              device);
  const auto executor = gpu::build_with_retry(reduction.problem, passes, device);
  ASSERT_TRUE(executor);
  TapStack taps(reduction.problem, device);
  taps.assign(read_taps(reduction, kernel).on_host.front());
  executor->set_taps(taps, {});
  const Painter flat = [](Site&) { return 1.0; };
  int turn = 0;
  for (const Painter& scene :
       {flat, scene_named("crowded stars"), flat, scene_named("blob"), scene_named("mask"),
        with_gaps(scene_named("stars"), scene_named("infinities among gaps"))}) {
    if (++turn % 2 == 0) executor->set_taps(taps, {});
    const Array image = array_of(painted(shape, scene));
    const Array out(float32, reduction.output_shape, GetParam());
    for_each_batch(reduction, copy_to(image, GetParam()), out,
                   [&](const Operands& operands) { executor->run(operands, {}); });
    EXPECT_TRUE(within_bound(out, reference::convolve(image, kernel, options)));
  }
}

// Samples of a (1 - i) under taps of k i make both parts of the result the convolution of a with k.
TEST_P(Retry, TakesAComplexPairAndLeavesTheRestToItsTerms) {
  const Accelerator& device = as_accelerator(find_device(GetParam()));
  if (!device.info.has_float64) GTEST_SKIP() << "the device has no float64";
  const Shape shape{70, 90};
  const Array kernel = kernel_named("bell", {21, 33});
  const ConvolutionOptions options{.mode = Mode::full, .correlate = true};
  const Reduction reduction = reduce(Array(complex64, shape), kernel, options);
  Problem problem = reduction.problem;
  problem.parts = Parts::as_pair;
  problem.tolerance_share = 0.5;
  const gpu::FftPasses passes(
      problem, {{"depth", 1}, {"height", 64}, {"width", 64}, {"planes", 0}, {"values", 16}}, device);
  const auto executor = gpu::build_with_retry(problem, passes, device);
  ASSERT_TRUE(executor);
  std::vector<double> halves(kernel.size());
  for (const double tap : values_of(kernel)) halves.push_back(-tap);
  TapStack taps(problem, device);
  taps.assign(halves);
  executor->set_taps(taps, {});
  for (const char* scene : {"half zeros", "crowded stars", "blob"}) {
    const Array real = array_of(painted(shape, scene_named(scene)));
    Array image(complex64, shape);
    std::ranges::transform(values_of(real), image.data<std::complex<float>>(),
                           [](double a) { return std::complex<float>(std::complex(a, -a)); });
    const Array out(complex64, reduction.output_shape, GetParam());
    for_each_batch(reduction, copy_to(image, GetParam()), out,
                   [&](const Operands& operands) { executor->run(operands, {}); });
    for (const int part : {0, 1}) {
      EXPECT_TRUE(within_bound(array_of(reference::tensor_of(part_of(out, part))),
                               reference::convolve(real, kernel, options)))
          << scene;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Retry, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param) + "_fft"; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Retry);

}  // namespace
}  // namespace faltung::test
