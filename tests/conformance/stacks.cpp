#include "conformance/stacks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.hpp"

namespace faltung::test {
namespace {

Tensor joined(Shape leading, const Shape& shape,
              const std::function<std::vector<double>(std::size_t)>& item) {
  const auto count = static_cast<std::size_t>(element_count(leading));
  leading.insert(leading.end(), shape.begin(), shape.end());
  Tensor tensor{leading, {}};
  for (std::size_t index = 0; index < count; ++index)
    std::ranges::copy(item(index), std::back_inserter(tensor.values));
  return tensor;
}

/// The `kept` axes of a view at one index of the others. Those are aligned with the index's end, and
/// broadcast.
ConstView item_at(const ConstView& view, const std::vector<int>& kept, const Shape& index) {
  Address address = view.address();
  Shape shape;
  Strides strides;
  auto place = index.end() - (std::ssize(view.shape()) - std::ssize(kept));
  for (int axis = 0; axis < std::ssize(view.shape()); ++axis) {
    if (std::ranges::count(kept, axis) == 0) {
      address.offset += *place++ % view.shape()[axis] * view.strides()[axis];
    } else {
      shape.push_back(view.shape()[axis]);
      strides.push_back(view.strides()[axis]);
    }
  }
  return {address, view.type(), shape, strides};
}

}  // namespace

Array stack_of(const Shape& stack, const Shape& shape, const std::vector<std::string>& names) {
  const auto kernel = [&](std::size_t index) {
    std::vector<double> taps = values_of(kernel_named(names[index % names.size()], shape));
    const auto number = static_cast<double>(index);
    for (double& tap : taps) tap *= (1 + number / 8) * std::pow(1e3, std::fmod(number, 3) - 1);
    return taps;
  };
  return array_of(joined(stack, shape, kernel), float64);
}

Array items_of(const Shape& batch, const Shape& shape, const std::vector<Painter>& scenes) {
  return array_of(joined(batch, shape, [&](std::size_t index) {
    return painted(shape, scenes[index % scenes.size()], index + 1).values;
  }));
}

testing::AssertionResult each_within_bound(const ConstView& out, const ConstView& image,
                                           const ConstView& kernels, ConvolutionOptions options) {
  const Array result = copy_to(out);
  const std::vector<int> of_image = options.axes;
  std::vector<int> of_result = of_image;
  for (int& axis : of_result) axis += static_cast<int>(out.rank() - image.rank());
  std::vector<int> of_kernel(of_image.size());
  std::iota(of_kernel.begin(), of_kernel.end(), static_cast<int>(kernels.rank() - of_image.size()));
  Shape batch;
  for (int axis = 0; axis < std::ssize(out.shape()); ++axis) {
    if (std::ranges::count(of_result, axis) == 0) batch.push_back(out.shape()[axis]);
  }
  options.axes = {};
  for (std::int64_t item = 0; item < element_count(batch); ++item) {
    Shape index(batch.size());
    for (std::int64_t axis = std::ssize(batch) - 1, rest = item; axis >= 0; rest /= batch[axis--])
      index[axis] = rest % batch[axis];
    testing::AssertionResult verdict = within_bound(
        item_at(result, of_result, index),
        reference::convolve(item_at(image, of_image, index), item_at(kernels, of_kernel, index), options));
    if (!verdict) return verdict << " in item " << item;
  }
  return testing::AssertionSuccess();
}

}  // namespace faltung::test
