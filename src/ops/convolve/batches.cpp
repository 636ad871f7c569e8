#include <algorithm>
#include <numeric>
#include <optional>

#include "core/layout.hpp"
#include "ops/convolve/reduction.hpp"

namespace faltung::convolution {
namespace {

/// Strides are in bytes, and in kernels of the stack.
struct BatchAxis {
  std::int64_t extent = 1;
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t kernel = 0;
  bool is_bank = false;

  [[nodiscard]] bool continues(const BatchAxis& inner) const {
    return input == inner.extent * inner.input && output == inner.extent * inner.output &&
           kernel == inner.extent * inner.kernel && is_bank == inner.is_bank;
  }
};

/// The fewest axes that visit the same items.
std::vector<BatchAxis> joined(std::vector<BatchAxis> axes) {
  std::ranges::stable_sort(axes, std::greater{}, [](const BatchAxis& axis) { return std::abs(axis.output); });
  std::vector<BatchAxis> result;
  for (BatchAxis axis : axes) {
    if (!result.empty() && result.back().continues(axis)) {
      axis.extent *= result.back().extent;
      result.pop_back();
    }
    result.push_back(axis);
  }
  return result;
}

/// Takes out the longest axis along which the kernel changes, or stays the same. A bank's comes first.
BatchAxis take_longest(std::vector<BatchAxis>& axes, bool of_stack) {
  const auto rank = [&](const BatchAxis& axis) {
    return std::tuple((axis.kernel != 0) == of_stack, axis.is_bank, axis.extent);
  };
  const auto longest = std::ranges::max_element(axes, {}, rank);
  if (longest == axes.end() || (longest->kernel != 0) != of_stack) return {};
  const BatchAxis axis = *longest;
  axes.erase(longest);
  return axis;
}

/// Takes out the axis of interleaved channels, so that they run together however many images there are.
std::optional<BatchAxis> take_channels(std::vector<BatchAxis>& axes, const Problem& problem) {
  const auto found = std::ranges::find_if(axes, [&](const BatchAxis& axis) {
    return axis.extent == problem.channels && axis.input == size_of(problem.input_type);
  });
  if (problem.kernels > 1 || found == axes.end()) return std::nullopt;
  const BatchAxis axis = *found;
  axes.erase(found);
  return axis;
}

/// Sets the strides of the problem's own axes, and returns the others.
std::vector<BatchAxis> sort_out(const Reduction& reduction, const ConstView& image, const View& out,
                                Operands& operands) {
  std::vector<BatchAxis> batch_axes;
  const std::size_t added = out.rank() - image.rank();
  std::int64_t kernel_stride = reduction.problem.kernels;
  for (std::size_t axis = 0; axis < out.rank(); ++axis) {
    const bool is_repeated = axis < added || image.shape()[axis - added] == 1;
    const std::int64_t extent = out.shape()[axis];
    const std::int64_t input = is_repeated ? 0 : image.strides()[axis - added];
    const std::int64_t kernels = reduction.stack_shape[axis];
    kernel_stride /= kernels;
    const auto slot =
        std::ranges::find(reduction.image_axes, static_cast<int>(axis)) - reduction.image_axes.begin();
    if (slot < std::ssize(reduction.image_axes)) {
      operands.input.strides.at(slot) = input;
      operands.output.strides.at(slot) = extent > 1 ? out.strides()[axis] : 0;
    } else if (extent > 1) {
      batch_axes.push_back(
          {extent, input, out.strides()[axis], kernels > 1 ? kernel_stride : 0, is_repeated});
    }
  }
  return joined(batch_axes);
}

}  // namespace

void for_each_batch(const Reduction& reduction, const ConstView& image, const View& out,
                    const std::function<void(const Operands&)>& run) {
  Operands operands;
  operands.constants = {reduction.conventions.truncation_margin.value_or(0)};
  std::vector<BatchAxis> others = sort_out(reduction, image, out, operands);
  const BatchAxis stack = take_longest(others, true);
  const std::optional<BatchAxis> channels = take_channels(others, reduction.problem);
  const BatchAxis rounds = channels ? *channels : take_longest(others, false);
  operands.batch = rounds.extent * stack.extent;
  operands.stack = {.count = stack.extent, .step = stack.kernel};
  const auto lay_out = [&](Operand& operand, std::int64_t BatchAxis::*stride) {
    operand.batch_stride = stack.extent > 1 ? stack.*stride : rounds.*stride;
    operand.round_stride = rounds.extent > 1 ? rounds.*stride - stack.extent * operand.batch_stride : 0;
  };
  lay_out(operands.input, &BatchAxis::input);
  lay_out(operands.output, &BatchAxis::output);

  const std::int64_t to_own_sample = std::inner_product(
      reduction.own_sample.begin(), reduction.own_sample.end(), image.strides().begin(), std::int64_t{0});
  std::int64_t launches = 1;
  for (const BatchAxis& axis : others) launches *= axis.extent;
  for (std::int64_t launch = 0; launch < launches; ++launch) {
    operands.input.address = image.address();
    operands.output.address = out.address();
    operands.stack.first = 0;
    std::int64_t rest = launch;
    for (auto axis = others.rbegin(); axis != others.rend(); rest /= axis->extent, ++axis) {
      operands.input.address.offset += rest % axis->extent * axis->input;
      operands.output.address.offset += rest % axis->extent * axis->output;
      operands.stack.first += rest % axis->extent * axis->kernel;
    }
    if (reduction.marks_gaps) {
      operands.others[0] = operands.input;
      operands.others[0].address.offset += to_own_sample;
    }
    run(operands);
  }
}

}  // namespace faltung::convolution
