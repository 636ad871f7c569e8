// A device without tensor cores runs the same kernel on the model in kernels/dialect/matrix_model.cl.

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"
#include "recipes.hpp"
#include "runtime/registry.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using namespace convolution;
using reference::Data;
using enum ElementType;

/// `value` takes the index of an element and a random number in [-1, 1).
Array made_of(const Shape& shape, const std::function<double(std::size_t, double)>& value) {
  reference::Tensor tensor = reference::tensor_of(random_array(float64, shape, 3));
  for (std::size_t index = 0; double& each : tensor.values) each = value(index++, each);
  return reference::array_of(tensor);
}

Array positive(const Shape& shape, double scale = 1) {
  return made_of(shape, [&](std::size_t, double random) { return scale * (1.5 + random); });
}

/// By index, and true where positive.
std::map<std::size_t, bool> infinities_of(const reference::Tensor& tensor) {
  std::map<std::size_t, bool> found;
  for (std::size_t index = 0; index < tensor.values.size(); ++index) {
    if (std::isinf(tensor.values[index])) found[index] = tensor.values[index] > 0;
  }
  return found;
}

struct Sizes {
  Shape image, kernel;
};

/// The kernels have odd and even sides, and each is one program.
std::vector<Sizes> small_sizes() { return {{{37, 150}, {9, 6}}, {{7, 13, 40}, {4, 3, 5}}}; }

class TensorCores : public testing::TestWithParam<std::string> {
 protected:
  static void expect_right(const ConstView& image, const ConstView& kernel,
                           const ConvolutionOptions& options = {}, Data data = Data::any,
                           const Arrangement& arrangement = {}) {
    const GuardedArray input(image, arrangement, GetParam());
    const Reduction reduction = reduce(input.view(), kernel, options);
    const GuardedArray out(reduction.output_type, reduction.output_shape, arrangement, GetParam());
    const Candidate candidate{"tensor",
                              {{"width", kernel.rank() == 2 ? 128 : 32}, {"blocks", 2}, {"waves", 1}}};
    const auto executor = build_with(read_taps(reduction, kernel).on_host.front(), candidate,
                                     reduction.problem, find_device(GetParam()));
    for_each_batch(reduction, input.view(), out.view(),
                   [&](const Operands& operands) { executor->run(operands, {}); });
    const reference::Expectation expected = reference::convolve(image, kernel, options);
    EXPECT_TRUE(within_bound(out.view(), expected, data)) << to_string(image.shape());
    EXPECT_EQ(infinities_of(reference::tensor_of(out.elements())), infinities_of(expected.exact));
    EXPECT_TRUE(out.guards_intact());
  }
};

TEST_P(TensorCores, FilterImagesAndVolumesOfAnySize) {
  for (const Sizes& sizes : {Sizes{{2, 21, 264}, {9, 6}},
                             {{11, 5}, {9, 6}},
                             {{9, 19, 68}, {4, 3, 5}},
                             {{2, 1, 3, 37}, {4, 3, 5}}}) {
    const Array image = random_array(float32, sizes.image);
    const Array kernel = random_array(float32, sizes.kernel, 2);
    expect_right(image, kernel, {.fill = 3}, Data::random);
    expect_right(image, kernel, {.boundary = Boundary::reflect}, Data::random,
                 {.margin = 1, .step = 2, .reversed = true});
  }
}

// Equal terms are cut off in one direction, and so add up their errors.
TEST_P(TensorCores, KeepTheLevelOfAFlatImage) {
  for (const auto& [shape, kernel] : small_sizes()) {
    expect_right(made_of(shape, [](std::size_t, double) { return 0.7331; }), positive(kernel),
                 {.boundary = Boundary::wrap}, Data::random);
  }
}

TEST_P(TensorCores, KeepNanAndInfinityToTheirWindows) {
  for (const auto& [shape, kernel] : small_sizes()) {
    const Array image = made_of(shape, [](std::size_t index, double random) {
      return index % 401 == 0 ? NAN : index % 157 == 1 ? std::copysign(INFINITY, random) : random;
    });
    // An infinity under a tap of zero makes NaN.
    expect_right(image,
                 made_of(kernel, [](std::size_t index, double random) { return index == 7 ? 0 : random; }));
    for (const double fill : {NAN, INFINITY}) expect_right(positive(shape), positive(kernel), {.fill = fill});
  }
}

TEST_P(TensorCores, KeepDimSamplesBesideBrightOnes) {
  for (const auto& [shape, kernel] : small_sizes()) {
    const Array stars = made_of(shape, [](std::size_t index, double random) {
      return index % 401 == 0 ? 1e7 : index % 617 == 1 ? -1e30 : 0.01 * (2 + random);
    });
    const Array specks = made_of(
        shape, [](std::size_t index, double random) { return index % 211 == 0 ? std::exp(70 * random) : 0; });
    for (const Array& image : {stars, specks}) expect_right(image, positive(kernel));
  }
}

TEST_P(TensorCores, TakeSamplesAndTapsOfAnyScale) {
  const auto [shape, kernel] = small_sizes().front();
  for (const auto& [samples, taps] :
       {std::pair{1e-36, 1.0}, {1e37, 0.01}, {1e-30, 1e30}, {1e30, 1e-30}, {1e-18, 1e-18}})
    expect_right(positive(shape, samples), positive(kernel, taps), {}, Data::random);
  expect_right(positive(shape),
               made_of(kernel, [](std::size_t, double random) { return std::exp(30 * random); }));
}

TEST_P(TensorCores, TakeBytesWithoutSplittingThemUnlessTheFillNeedsIt) {
  const Array image = random_array(uint8, {21, 264});
  const Array kernel = random_array(float32, {5, 7}, 2);
  for (const double fill : {255.0, 1000.1}) expect_right(image, kernel, {.fill = fill}, Data::random);
}

// The planner's own recipes, up to the largest kernels.
TEST_P(TensorCores, ServeTheMethodOrAreSaidToBeMissing) {
  const ConvolutionOptions options{.mode = Mode::full, .method = "tensor", .device = GetParam()};
  if (find_device(GetParam()).rates.matrix_fmas == 0) {
    const Array image = positive({9, 9});
    EXPECT_TRUE(
        fails_with(ErrorKind::unsupported, "tensor cores", [&] { (void)convolve(image, image, options); }));
    return;
  }
  const auto expect_served = [&](ElementType type, const Shape& shape, const Shape& extents) {
    const Array image = random_array(type, shape);
    const Array kernel = random_array(float32, extents, 2);
    EXPECT_TRUE(within_bound(convolve(image, kernel, options), reference::convolve(image, kernel, options),
                             Data::random))
        << to_string(extents);
  };
  expect_served(float32, {700, 300}, {11, 11});
  expect_served(float32, {300, 512}, {13, 13});
  expect_served(uint8, {90, 300}, {25, 29});
  expect_served(int16, {3000}, {9});
  expect_served(float32, {30, 20, 70}, {7, 7, 7});
  expect_served(int16, {9, 20, 40}, {9, 9, 9});
}

INSTANTIATE_TEST_SUITE_P(Every, TensorCores, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TensorCores);

Problem same_size(const Triple& image, const Triple& kernel) {
  return {.input = image,
          .output = image,
          .kernel = kernel,
          .lead = {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2}};
}

Device with_tensor_cores(double over_float32) {
  Device device = typical_gpu();
  device.limits.shared_bytes = 99 << 10;
  device.limits.unit_shared_bytes = 228 << 10;
  device.rates.matrix_fmas = over_float32 * device.rates.float32_fmas;
  return device;
}

TEST(TensorMethod, IsChosenOnlyForMiddlingKernelsOnFastTensorCores) {
  const PrivateCache cache;
  const auto is_chosen = [](const Triple& image, const Triple& kernel, double rate) {
    const FakeAccelerator device(with_tensor_cores(rate));
    return planner.rank(same_size(image, kernel), device, "auto", Effort::estimate).front().method ==
           "tensor";
  };
  EXPECT_TRUE(is_chosen({1, 8192, 8192}, {1, 13, 13}, 16));
  EXPECT_TRUE(is_chosen({128, 1024, 1024}, {7, 7, 7}, 16));
  EXPECT_FALSE(is_chosen({1, 8192, 8192}, {1, 3, 3}, 16));
  EXPECT_FALSE(is_chosen({1, 8192, 8192}, {1, 13, 13}, 2));
  EXPECT_FALSE(is_chosen({1, 8192, 8192}, {1, 13, 13}, 0));
}

TEST(TensorMethod, NamesWhatItCannotTake) {
  const auto objection = [](const Problem& problem) {
    return planner.objection_to("tensor", problem, with_tensor_cores(16)).value_or("");
  };
  Problem wide = same_size({1, 99, 99}, {1, 9, 9});
  Problem with_gaps = wide;
  EXPECT_EQ(objection(wide), "");
  wide.sum_type = float64;
  with_gaps.interpolate = true;
  EXPECT_EQ(objection(wide), "it sums only in float32");
  EXPECT_EQ(objection(with_gaps), "it does not interpolate");
  for (const ElementType type : {float32, uint8, int16}) {
    for (Problem largest : {same_size({1, 99, 99}, {1, 25, 29}), same_size({99, 99, 99}, {9, 9, 9})}) {
      largest.input_type = type;
      EXPECT_EQ(objection(largest), "") << name_of(type) << " " << to_string(largest.kernel);
    }
  }
  for (const Triple& kernel : {Triple{1, 26, 3}, {1, 3, 30}, {14, 3, 3}, {3, 14, 3}, {11, 11, 11}})
    EXPECT_TRUE(objection(same_size({99, 99, 99}, kernel)).starts_with("the kernel is too large"))
        << to_string(kernel);
}

}  // namespace
}  // namespace faltung::test
