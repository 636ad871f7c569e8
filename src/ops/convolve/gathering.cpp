#include "ops/convolve/gathering.hpp"

#include <algorithm>
#include <numeric>

#include "core/element_traits.hpp"

namespace faltung::convolution {
namespace {

/// The view's axes: those of the batch, and then z, y and x. None if its samples along x lie close enough.
std::vector<int> order_of_copy(const Reduction& reduction, const ConstView& view, const Device& device) {
  constexpr std::int64_t most_channels = 4;
  const int added = static_cast<int>(reduction.output_shape.size() - view.rank());
  const int x = reduction.image_axes[x_axis] - added;
  if (device.memory == Memory::host || x < 0 || reduction.problem.batch <= most_channels ||
      std::abs(view.strides()[x]) <= most_channels * size_of(view.type()))
    return {};
  std::vector<int> order(view.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int axis) {
    const auto slot = std::ranges::find(reduction.image_axes, axis + added);
    return slot == reduction.image_axes.end() ? -1 : slot - reduction.image_axes.begin();
  });
  return order;
}

std::vector<int> inverse_of(const std::vector<int>& order) {
  std::vector<int> inverse(order.size());
  for (int place = 0; const int axis : order) inverse[axis] = place++;
  return inverse;
}

}  // namespace

void with_gathered_items(Stage::Call& call, const Device& device, const Reduction& reduction,
                         const ConstView& image, const View& out,
                         const std::function<void(const ConstView&, const View&)>& work) {
  // Kernels store a complex result whole.
  const Form whole{.alignment =
                       is_complex(out.type()) && out.memory() != Memory::host ? size_of(out.type()) : 1};
  const std::vector<int> of_image = order_of_copy(reduction, image, device);
  if (of_image.empty()) {
    const ConstView& samples = call.readable(image);
    return work(samples, call.writable(out, whole));
  }
  const ConstView turned = transposed(image, of_image);
  const ConstView samples = transposed(call.readable(turned, Form::dense(image)), inverse_of(of_image));
  const std::vector<int> of_out =
      reduction.summed_shape.empty() ? order_of_copy(reduction, out, device) : std::vector<int>();
  if (of_out.empty()) return work(samples, call.writable(out, whole));
  const View turned_out = transposed(out, of_out);
  work(samples, transposed(call.writable(turned_out, Form::dense(out)), inverse_of(of_out)));
  call.deliver();
}

}  // namespace faltung::convolution
