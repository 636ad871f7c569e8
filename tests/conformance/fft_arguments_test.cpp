/// Bad arguments to the FFT get a one-line error that names the cause.

#include "conformance/fft_target.hpp"

namespace faltung::test {
namespace {

struct FftArguments : OnEachFftTarget {
  [[nodiscard]] Array array(const Shape& shape = {6, 10}, ElementType type = complex64) const {
    return copy_to(random_array(type, shape), device());
  }

  static testing::AssertionResult refused(std::string_view cause, const ConstView& input,
                                          const FftOptions& options = {},
                                          ErrorKind kind = ErrorKind::invalid_argument) {
    return fails_with(kind, cause, [&] { const FftPlan plan(input, options); });
  }
};

INSTANTIATE_TEST_SUITE_P(Every, FftArguments, testing::ValuesIn(native_targets()),
                         testing::PrintToStringParamName());

TEST_P(FftArguments, LengthsMustBePositive) {
  EXPECT_TRUE(refused("length 0 along axis 1", array({6, 0})));
  EXPECT_TRUE(refused("length 0 along axis 0", array(), {.shape = {0, 10}}));
  EXPECT_TRUE(refused("length -2 along axis 1", array(), {.shape = {-2}}));
  EXPECT_TRUE(refused("give the length in shape", array({6, 1}), {.inverse = true, .real = true}));
  EXPECT_TRUE(refused("length 0 along axis 1", array({6, 0}), {.inverse = true, .real = true}));
  EXPECT_TRUE(refused("scalar", array({})));
}

TEST_P(FftArguments, SizesPastTheLimitsAreRefusedAtOnce) {
  constexpr std::int64_t limit = 1 << 29;
  EXPECT_TRUE(refused("over the limit of 2^29", array(), {.shape = {limit + 1}}));
  EXPECT_TRUE(refused("over 2^56 elements", array(), {.shape = {limit, limit}}));
}

TEST_P(FftArguments, AxesAndShapeMustFitTheInput) {
  EXPECT_TRUE(refused("axis 2 is outside", array(), {.axes = {2}}));
  EXPECT_TRUE(refused("axis -3 is outside", array(), {.axes = {-3}}));
  EXPECT_TRUE(refused("axis 1 is named twice", array(), {.axes = {1, -1}}));
  EXPECT_TRUE(refused("one length for each axis", array(), {.axes = {0}, .shape = {4, 4}}));
  EXPECT_TRUE(refused("more axes than the input", array(), {.shape = {4, 4, 4}}));
}

TEST_P(FftArguments, RealTransformTakesRealSamples) {
  EXPECT_TRUE(refused("the input is complex64", array(), {.real = true}));
}

TEST_P(FftArguments, NullPointer) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "null pointer",
                         [&] { (void)fft(ConstView(Address{array().memory()}, complex64, {8})); }));
}

TEST_P(FftArguments, NamedMethodsAndDevicesMustServe) {
  EXPECT_TRUE(refused("unknown method 'fftw'", array(), {.method = "fftw"}));
  EXPECT_TRUE(refused("unknown device 'tpu'", array(), {.device = "tpu"}));
  EXPECT_TRUE(refused("expected_runs", array(), {.expected_runs = 0}));
  if (!info().is_gpu) {
    EXPECT_TRUE(refused("cufft cannot serve on " + device(), array(), {.method = "cufft", .device = device()},
                        ErrorKind::unsupported));
  }
  if (device() != "cpu") {
    EXPECT_TRUE(refused("copy_to", array(), {.device = "cpu"}));
  }
}

TEST_P(FftArguments, ViewsMustBeWhatThePlanWasMadeForAndItStillRuns) {
  const Array input = array();
  const Array out = array();
  FftPlan plan(input, on_target());
  const auto run_refused = [&](std::string_view cause, const ConstView& from, const View& to,
                               Stream stream = {}) {
    return fails_with(ErrorKind::invalid_argument, cause, [&] { plan.run(from, to, stream); });
  };
  EXPECT_TRUE(run_refused("the input is 6 x 9 complex64", array({6, 9}), out));
  EXPECT_TRUE(run_refused("the input is 6 x 10 float32", array({6, 10}, float32), out));
  EXPECT_TRUE(run_refused("the output is 6 x 10 complex128", input, array({6, 10}, complex128)));
  EXPECT_TRUE(run_refused("elements overlap", input, View(out.address(), complex64, {6, 10}, {0, 8})));
  EXPECT_TRUE(run_refused("stream", input, out,
                          {input.memory() == Memory::cuda ? Memory::opencl : Memory::cuda, nullptr}));
  if (device() != "cpu") {
    EXPECT_TRUE(run_refused("the output is on cpu", input, copy_to(out)));
    EXPECT_TRUE(
        run_refused("no multiple of 4 bytes", ConstView(input.address(), complex64, {6, 10}, {2, 8}), out));
  }
  plan.run(input, out);
  EXPECT_TRUE(is_accurate(out, reference::fourier_transform(copy_to(input))));
}

}  // namespace
}  // namespace faltung::test
