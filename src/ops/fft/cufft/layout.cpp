#include "ops/fft/cufft/layout.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/layout.hpp"

namespace faltung::fourier::cufft {
namespace {

/// In the order of memory, except that the halved axis comes last.
std::vector<int> transformed_axes(const fourier::Problem& problem) {
  std::vector<int> axes(problem.axes.begin(), problem.axes.end() - (problem.is_real() ? 1 : 0));
  std::erase_if(axes, [&](int axis) { return problem.shape[axis] == 1; });
  std::ranges::sort(axes);
  if (problem.is_real() || axes.empty()) axes.push_back(problem.axes.back());
  return axes;
}

}  // namespace

Layout::Layout(const fourier::Problem& problem) {
  const std::vector<int> axes = transformed_axes(problem);
  for (const int axis : axes) lengths.push_back(problem.shape[axis]);
  bool has_outer_batch = false;
  for (int axis = 0; axis < std::ssize(problem.shape); ++axis) {
    if (std::ranges::count(axes, axis) != 0) continue;
    order.push_back(axis);
    batch *= problem.shape[axis];
    has_outer_batch |= problem.shape[axis] > 1 && axis < axes.back();
  }
  is_batch_inside = batch > 1 && !has_outer_batch && !problem.is_real();
  order.insert(is_batch_inside ? order.begin() : order.end(), axes.begin(), axes.end());
}

bool Layout::fits(const ConstView& view) const {
  const Address& address = view.address();
  const std::int64_t base =
      address.memory == Memory::opencl ? 0 : reinterpret_cast<std::intptr_t>(address.base);
  return (base + address.offset) % (2 * size_of(real_part_of(view.type()))) == 0 &&
         is_dense(transposed(view, order));
}

View Layout::view(const Address& address, ElementType type, const Shape& shape) const {
  Strides strides(shape.size());
  std::int64_t stride = size_of(type);
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return {address, type, shape, strides};
}

}  // namespace faltung::fourier::cufft
