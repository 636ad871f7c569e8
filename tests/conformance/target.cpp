#include "conformance/target.hpp"

#include <numeric>

#include "ops/convolve/solver.hpp"
#include "support/devices.hpp"

namespace faltung::test {

std::ostream& operator<<(std::ostream& stream, const Target& target) {
  return stream << as_test_name(target.device + "_" + target.method);
}

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const std::string& device : devices_under_test()) {
    for (const std::string& method : methods_of(convolution::planner, device)) {
      // These take few kernels, and have their own suites.
      if (method != "separable" && method != "tensor") all.push_back({device, method});
    }
    all.push_back({device, "auto"});
  }
  return all;
}

std::vector<Target> separable_targets() {
  std::vector<Target> found;
  for (const std::string& device : devices_under_test()) found.push_back({device, "separable"});
  return found;
}

std::vector<Placement> placements() {
  return {
      {},
      {"dense on the host", true},
      {"sub-views on the device", false, {.margin = 1}, {.margin = 3}},
      {"strided on the host", true, {.margin = 2, .reversed = true}, {.margin = 1, .step = 2}},
      {"reversed image on the device", false, {.margin = 3, .reversed = true}, {.margin = 4}},
      {"stepped image, reversed result on the device", false, {.step = 3}, {.margin = 1, .reversed = true}},
      {"aligned sub-view, stepped result on the device", false, {.margin = 4}, {.step = 2}},
  };
}

std::vector<Extension> extensions() {
  return {{"constant"},
          {"constant with a fill", Boundary::constant, -0.75},
          {"nearest", Boundary::nearest},
          {"reflect", Boundary::reflect},
          {"mirror", Boundary::mirror},
          {"wrap with an unused fill", Boundary::wrap, 9}};
}

std::vector<double> values_of(const ConstView& view) { return reference::tensor_of(copy_to(view)).values; }

Array flat_array(const Shape& shape, double value, ElementType type) {
  const auto count = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  return array_of({shape, std::vector<double>(count, value)}, type);
}

std::int64_t least_limit(const ConstView& image, const ConstView& kernel, ConvolutionOptions options) {
  options.memory_limit = 1;
  try {
    const ConvolutionPlan plan(image, kernel, options);
  } catch (const Error& error) {
    const std::string message = error.what();
    const std::string lead = "the least that works is ";
    EXPECT_EQ(error.kind(), ErrorKind::invalid_argument) << message;
    return std::stoll(message.substr(message.find(lead) + lead.size()));
  }
  ADD_FAILURE() << "a limit of one byte was accepted";
  return 0;
}

void TargetTest::SetUp() {
  const auto info = find_device_info(device());
  ASSERT_TRUE(info) << "FALTUNG_TEST_DEVICES names " << device() << ", which is absent";
  if (target().method == "texture" && !info->has_textures) GTEST_SKIP() << "the device has no texture unit";
}

bool TargetTest::is_gpu() const { return find_device_info(device()).value().is_gpu; }

ConvolutionOptions TargetTest::on_target(ConvolutionOptions options) const {
  options.device = device();
  options.method = target().method;
  return options;
}

Array TargetTest::result_of(const ConstView& image, const ConstView& kernel,
                            const ConvolutionOptions& options) const {
  return convolve(copy_to(image, device()), kernel, on_target(options));
}

void TargetTest::expect_reference(const ConstView& image, const ConstView& kernel,
                                  const ConvolutionOptions& options, const Placement& placement,
                                  Data data) const {
  const bool is_wide = image.type() == float64 || options.dtype == float64;
  if (is_wide && !find_device_info(device()).value().has_float64) GTEST_SKIP() << "the device has no float64";
  SCOPED_TRACE(placement.name);
  const std::string home = placement.on_host ? "cpu" : device();
  const GuardedArray input(image, placement.image, home);
  ConvolutionPlan plan(input.view(), kernel, on_target(options));
  EXPECT_EQ(plan.device(), device());
  EXPECT_TRUE(target().method == "auto" || plan.method() == target().method) << plan;

  const GuardedArray out(plan.output_type(), plan.output_shape(), placement.out, home);
  plan.run(input.view(), out.view());
  synchronize(device());
  EXPECT_TRUE(within_bound(out.elements(), reference::convolve(image, kernel, options), data)) << plan;
  EXPECT_TRUE(out.guards_intact()) << plan;
  EXPECT_TRUE(input.guards_intact()) << plan;
}

}  // namespace faltung::test
