/// The fft method's second try in float64, which only kernels far too large for an oracle get by themselves.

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

INSTANTIATE_TEST_SUITE_P(Every, Retry, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param) + "_fft"; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Retry);

}  // namespace
}  // namespace faltung::test
