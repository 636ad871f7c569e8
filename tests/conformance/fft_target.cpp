#include "conformance/fft_target.hpp"

#include <cstring>

#include "ops/fft/solver.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

bool is_wide(ElementType type) { return type == float64 || type == complex128; }

FftOptions with_lengths(FftOptions options, const Shape& samples) {
  if (!options.real || !options.inverse) return options;
  if (options.axes.empty()) options.shape = samples;
  for (const int axis : options.axes)
    options.shape.push_back(samples[(axis + samples.size()) % samples.size()]);
  return options;
}

Array random_input(Shape shape, const FftOptions& options, ElementType precision) {
  if (options.real && !options.inverse) return random_array(precision, shape);
  if (options.real) {
    std::int64_t& halved =
        shape[((options.axes.empty() ? -1 : options.axes.back()) + shape.size()) % shape.size()];
    halved = halved / 2 + 1;
  }
  return random_array(precision == float64 ? complex128 : complex64, shape);
}

}  // namespace

std::vector<Target> native_targets() {
  std::vector<Target> all;
  for (const std::string& device : devices_under_test()) {
    for (const std::string& method : methods_of(fourier::planner, device)) {
      if (method != "cufft") all.push_back({device, method});
    }
  }
  return all;
}

std::vector<Target> fft_targets() {
  std::vector<Target> all = native_targets();
  for (const std::string& device : devices_under_test()) {
    if (find_device_info(device).value_or(DeviceInfo{}).is_gpu) all.push_back({device, "cufft"});
  }
  return all;
}

testing::AssertionResult is_accurate(const ConstView& out, const reference::ComplexTensor& expected) {
  const double error = out.memory() == Memory::host ? reference::relative_error(out, expected)
                                                    : reference::relative_error(copy_to(out), expected);
  if (error <= (is_wide(out.type()) ? 1e-14 : 1.5e-6)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a relative error of " << error << " in " << name_of(out.type())
                                     << " " << testing::PrintToString(out.shape());
}

bool have_equal_bytes(const ConstView& first, const ConstView& second) {
  return first.type() == second.type() && first.shape() == second.shape() &&
         (first.size() == 0 ||
          std::memcmp(first.data(), second.data(), first.size() * size_of(first.type())) == 0);
}

std::vector<FftOptions> every_kind(const FftOptions& base) {
  std::vector<FftOptions> kinds(4, base);
  kinds[1].inverse = kinds[3].inverse = true;
  kinds[2].real = kinds[3].real = true;
  return kinds;
}

FftCase::FftCase(const Shape& samples, FftOptions given, ElementType precision)
    : options(with_lengths(std::move(given), samples)), input(random_input(samples, options, precision)) {}

void FftTest::SetUp() {
  const auto found = find_device_info(device());
  ASSERT_TRUE(found) << "FALTUNG_TEST_DEVICES names " << device() << ", which is absent";
  info_ = found.value_or(DeviceInfo{});
  if (target().method != "cufft") return;
  try {
    const FftPlan plan(Array(complex64, {8}, device()), on_target());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    GTEST_SKIP() << error.what();
  }
}

FftOptions FftTest::on_target(FftOptions options) const {
  options.device = device();
  options.method = target().method;
  return options;
}

Array FftTest::result_of(const ConstView& input, const FftOptions& options) const {
  return copy_to(fft(copy_to(input, device()), on_target(options)));
}

void FftTest::expect_reference(const ConstView& input, const FftOptions& options,
                               const Placement& placement) const {
  if ((is_wide(input.type()) || input.type() == int32) && !info_.has_float64)
    GTEST_SKIP() << "the device has no float64";
  SCOPED_TRACE(placement.name);
  const std::string home = placement.on_host ? "cpu" : device();
  const GuardedArray source(input, placement.image, home);
  FftPlan plan(source.view(), on_target(options));
  EXPECT_EQ(plan.device(), device());
  EXPECT_EQ(plan.method(), target().method);

  const GuardedArray out(plan.output_type(), plan.output_shape(), placement.out, home);
  plan.run(source.view(), out.view());
  synchronize(device());
  EXPECT_TRUE(is_accurate(out.elements(), reference::fourier_transform(input, options))) << plan.explain();
  EXPECT_TRUE(out.guards_intact()) << plan.explain();
  EXPECT_TRUE(source.guards_intact() && have_equal_bytes(source.elements(), input)) << plan.explain();
}

void FftTest::expect_reference(const FftCase& given, const Placement& placement) const {
  expect_reference(given.input, given.options, placement);
}

}  // namespace faltung::test
