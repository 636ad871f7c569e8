#include <gtest/gtest.h>

#include <cmath>

#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"
#include "runtime/registry.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using namespace convolution;
using enum ElementType;

/// A stack of products of lines. The seed sets the kernels apart.
Array products(const Shape& stack, const Shape& kernel) {
  reference::Tensor all{stack, {}};
  all.shape.insert(all.shape.end(), kernel.begin(), kernel.end());
  for (std::int64_t seed = 0; seed < element_count(stack); ++seed) {
    std::vector<double> product{1};
    for (const std::int64_t extent : kernel) {
      const auto line = reference::tensor_of(random_array(float64, {extent}, seed + product.size())).values;
      std::vector<double> longer;
      for (const double value : product) {
        for (const double factor : line) longer.push_back(value * factor);
      }
      product = longer;
    }
    all.values.insert(all.values.end(), product.begin(), product.end());
  }
  return reference::array_of(all);
}

/// Without `axes`, it is a recipe of the direct method.
Candidate march(std::int64_t threads, std::int64_t rows, std::int64_t width, std::int64_t channels,
                std::int64_t axes = 0) {
  Parameters parameters{
      {"threads", threads}, {"rows", rows}, {"width", width}, {"channels", channels}, {"waves", 9}};
  if (axes > 0) parameters["axes"] = axes;
  return {axes > 0 ? "separable" : "direct", parameters};
}

ConstView slice(const ConstView& view, std::size_t axis, std::int64_t index) {
  Shape shape = view.shape();
  Strides strides = view.strides();
  shape.erase(shape.begin() + static_cast<int>(axis));
  strides.erase(strides.begin() + static_cast<int>(axis));
  return {advanced(view.address(), index * view.strides()[axis]), view.type(), shape, strides};
}

void expect_channels(const ConstView& out, const ConstView& image, const ConstView& stack,
                     const ConvolutionOptions& options) {
  const std::size_t last = image.rank() - 1;
  for (std::int64_t channel = 0; channel < image.shape()[last]; ++channel) {
    EXPECT_TRUE(
        within_bound(slice(out, last, channel),
                     reference::convolve(slice(image, last, channel), slice(stack, 0, channel), options),
                     reference::Data::any));
  }
}

class Marches : public testing::TestWithParam<std::string> {
 protected:
  /// Under a boundary that folds, and one that fills.
  static void expect_right(const Candidate& candidate, const ConstView& image, const ConstView& kernel,
                           ConvolutionOptions options = {}) {
    const Array input = copy_to(image, GetParam());
    options.fill = 3;
    for (const Boundary boundary : {Boundary::reflect, Boundary::constant}) {
      options.boundary = boundary;
      const Reduction reduction = reduce(input, kernel, options);
      const GuardedArray out(reduction.output_type, reduction.output_shape, {}, GetParam());
      const Kernels kernels = read_taps(reduction, kernel);
      const auto executor = build_with(kernels.on_host.front(), candidate, problem_with(reduction, kernels),
                                       find_device(GetParam()));
      for_each_batch(reduction, input, out.view(),
                     [&](const Operands& operands) { executor->run(operands, {}); });
      if (reduction.problem.kernels > 1) {
        expect_channels(out.view(), image, kernel, options);
        continue;
      }
      EXPECT_TRUE(within_bound(out.view(), reference::convolve(image, kernel, options), reference::Data::any))
          << to_string(image.shape());
    }
  }
};

Array with_exceptions(const Shape& shape) {
  reference::Tensor image = reference::tensor_of(random_array(float32, shape));
  image.values.front() = NAN;
  image.values[image.values.size() / 3] = 1e30;
  image.values[image.values.size() / 2 + 20] = NAN;
  return reference::array_of(image);
}

TEST_P(Marches, FilterStripsOfAnyWidth) {
  for (const Shape& shape : {Shape{2, 70, 400}, {45, 391}, {11, 5}})
    expect_right(march(32, 4, 128, 1, 2), with_exceptions(shape), products({}, {6, 9}));
  for (const Mode mode : {Mode::full, Mode::valid})
    expect_right(march(32, 4, 128, 1, 2), with_exceptions({45, 272}), products({}, {6, 9}), {.mode = mode});
}

TEST_P(Marches, InterpolateInFloat64AlongSlowAxes) {
  expect_right(march(64, 2, 32, 1, 2), with_exceptions({7, 20, 40}),
               reference::array_of({{2, 3}, {1, 2, 4, 3, 6, 12}}),
               {.mode = Mode::full, .axes = {0, 1}, .nan = NanPolicy::interpolate, .dtype = float64});
}

TEST_P(Marches, FilterVolumes) {
  for (const Shape& shape : {Shape{21, 40, 104}, {3, 19, 37}})
    expect_right(march(64, 2, 32, 1, 3), with_exceptions(shape), products({}, {5, 4, 3}));
}

TEST_P(Marches, FilterVolumesByAWholeKernel) {
  for (const Shape& shape : {Shape{9, 40, 104}, {3, 19, 37}})
    expect_right(march(64, 2, 32, 1), with_exceptions(shape), random_array(float32, {3, 4, 2}, 2));
}

TEST_P(Marches, LeaveALongLineToAPassOfItsOwn) {
  expect_right(march(32, 4, 128, 1, 2), random_array(float32, {8, 12, 20}), products({}, {3, 6, 9}));
}

TEST_P(Marches, TakeInterleavedChannelsOrAnyOtherItems) {
  const Array kernel = random_array(float32, {3, 3}, 2);
  for (const Shape& shape : {Shape{30, 132, 3}, {9, 131, 3}, {9, 50, 4}})
    expect_right(march(32, 4, 128, 3), random_array(uint8, shape), kernel, {.axes = {0, 1}, .dtype = uint8});
  expect_right(march(32, 4, 128, 3), random_array(uint8, {5, 9, 140}), kernel, {.dtype = uint8});
}

TEST(InterleavedChannels, RunTogetherUnlessTheImagesAreManyAndSmall) {
  const Array kernel = random_array(float32, {3, 3});
  for (const auto& [side, channels, items] : {Triple{512, 3, 3}, {20, 1, 5}}) {
    const Array image = random_array(uint8, {5, side, side, 3});
    const Reduction reduction = reduce(image, kernel, {.axes = {1, 2}, .dtype = uint8});
    EXPECT_EQ(reduction.problem.channels, channels);
    const GuardedArray out(uint8, image.shape(), {}, "cpu");
    std::vector<std::int64_t> batches;
    for_each_batch(reduction, image, out.view(),
                   [&](const Operands& operands) { batches.push_back(operands.batch); });
    EXPECT_EQ(batches, std::vector(15 / items, items));
  }
}

TEST_P(Marches, GiveEachChannelItsKernel) {
  expect_right(march(32, 4, 128, 3, 2), random_array(int16, {2, 20, 132, 3}), products({3}, {4, 5}),
               {.axes = {1, 2}});
}

INSTANTIATE_TEST_SUITE_P(Every, Marches, testing::ValuesIn(accelerators_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Marches);

}  // namespace
}  // namespace faltung::test
